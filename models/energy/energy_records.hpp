// What tags, a power cap and a grid add to the records of a run.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "models/energy/cap_schedule.hpp"
#include "models/energy/grid.hpp"
#include "models/energy/tag.hpp"
#include "models/ids.hpp"

namespace joulesim {

struct TagRecords {
  // By the tag, at the frequency at which the job started. NaN without a usable tag.
  struct Expectation {
    double seconds = std::numeric_limits<double>::quiet_NaN();
    Joules energy{std::numeric_limits<double>::quiet_NaN()};
  };

  std::vector<EnergyTag> tags;  // Those that the run started with come first.
  std::size_t given_count = 0;
  IdVector<JobId, Expectation> jobs;
  double coverage = 0;  // The share of recorded core time that started with a usable tag.
};

struct CapRecords {
  CapSchedule schedule;
  bool throttles = false;
  Duration time_above{};
  Joules energy_above;
  std::int64_t jobs_throttled = 0;
};

// Costs are in the currency of the prices. All of it includes the facility's overhead, and none of it cloud hosts.
struct Bill {
  struct Share {
    double cost = 0;
    double carbon_kg = 0;

    void operator+=(const Share& more) { *this = {cost + more.cost, carbon_kg + more.carbon_kg}; }
  };

  struct Month {
    std::string name;   // "2024-03"
    Duration length{};  // Of the part that the run covers.
    Joules energy;
    Watts peak;  // The highest mean over a quarter of an hour.
    Share use;
    double demand_cost = 0;
  };

  // The power of the site's hosts from one time until the next reading.
  struct Reading {
    Time time;
    Watts power;
  };

  Grid grid;
  std::vector<Reading> readings;  // So that any part of the run can be billed again.
  std::vector<Month> months;
  IdVector<JobId, Share> jobs;  // Of the energy that each is charged, without the demand charge.

  [[nodiscard]] bool has_cost() const { return grid.price || grid.demand_charge > 0; }
  [[nodiscard]] bool has_carbon() const { return grid.carbon.has_value(); }

  [[nodiscard]] Month total() const {
    Month sum;
    for (const Month& month : months) {
      sum.length += month.length;
      sum.energy += month.energy;
      sum.use += month.use;
      sum.demand_cost += month.demand_cost;
    }
    return sum;
  }
};

// What the provider charges for one stay of a cloud host.
struct LeaseBill {
  HostId host;
  Time from;
  Duration billed{};
  double cost = 0;
};

struct HoldRecords {
  std::int64_t jobs = 0;
  double seconds = 0;  // In all.
};

}  // namespace joulesim
