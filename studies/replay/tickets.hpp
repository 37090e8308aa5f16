// What lies behind the order of the queue: in a replay, or in the recorded state of a real Grid Engine.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "models/text/calendar.hpp"
#include "policies/standings.hpp"
#include "studies/replay/replay.hpp"

namespace joulesim {

struct TicketReport {
  struct Account {
    std::string name;
    Standings::Figures figures;
  };

  // A job, or the pending tasks of an array with the figures of the first.
  struct Row {
    std::int64_t id = 0;
    std::int32_t task = 0;
    std::int64_t tasks = 1;
    std::string_view state;  // As in qstat: r, s, qw or hqw.
    std::string user;
    std::string project;
    std::string queue;
    std::int32_t cores = 0;
    Standings::Figures figures;
    std::string held_because;
  };

  std::string policy;
  Time time;
  TimeZone zone;
  std::string_view usage_unit;
  std::vector<Standings::Column> account_columns;
  std::vector<Account> accounts;
  std::vector<Standings::Column> job_columns;
  std::vector<Row> rows;  // Those that run, and then those that wait, in order.
  std::vector<std::pair<std::int64_t, std::int32_t>> dispatch_order;  // Job and task.
  Notes notes;
};

TicketReport tickets_in_replay(const ReplayRequest& request);

// A waiting job with a reason is held. It has no place in the order of dispatch.
TicketReport report_standings(Standings standings, const State& state);

}  // namespace joulesim
