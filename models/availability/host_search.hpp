// Finds when, and on which hosts, a job that needs particular hosts could run.
#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "models/availability/host_schedules.hpp"
#include "models/availability/set_aside.hpp"
#include "models/cluster/supply_tally.hpp"

namespace joulesim {

struct State;

// The running jobs in order of planned end.
using JobsByEnd = std::map<std::pair<Time, RunningSlot>, const RunningJob*>;

class HostSearch {
 public:
  HostSearch(const State& state, HostSchedules& schedules, const SetAsideCalendar& calendar)
      : state_(state), schedules_(schedules), calendar_(calendar) {}

  [[nodiscard]] static bool takes_one_host(const Demand& demand) {
    return demand.cores == 1 || demand.hosts_of_shape() == 1;
  }

  // Each of these returns the first start in [from, latest] at which enough hosts have room, or `never`. The second
  // is for any job, and the first is faster where takes_one_host().
  Time earliest_on_one_host(const Need& need, Time from, Time latest);
  Time earliest(const Need& need, Time from, Time latest, const JobsByEnd& running);

  // After a search that found a start: all that the hosts could then give the job, and a choice among those hosts.
  [[nodiscard]] const SupplyTally& supply() const { return tally_; }
  [[nodiscard]] Allocation choose_hosts(const Need& need, Time start);

  // True if the host takes jobs now, or is closed for a maintenance whose end is known.
  [[nodiscard]] bool is_usable(HostId host) const;
  // True if the job may run on the host from `start`, provided that the host has room.
  [[nodiscard]] bool may_use(const Need& need, HostId host, Time start) const {
    return may_ever_use(need, host) && obstacle(need, host, start) == nullptr;
  }

 private:
  struct Candidate {
    HostId host;
    Supply supply;  // The most that the host can give until its next turn.
  };
  using Turn = std::pair<Time, std::size_t>;  // When the supply of a candidate may rise.

  [[nodiscard]] bool may_ever_use(const Need& need, HostId host) const {
    return need.demand->may_use(host) && is_usable(host) && !(need.avoid && need.avoid(host));
  }
  [[nodiscard]] const SetAside* obstacle(const Need& need, HostId host, Time start) const;
  Time first_fit(const Need& need, HostId host, Time from, Time latest);
  void begin(const Need& need);
  void introduce(const Need& need, HostId host, Time start);
  void measure(const Need& need, Candidate& candidate, Time start);
  void visit(const Need& need, std::size_t candidate, Time start);
  bool is_enough(const Need& need, Time start);

  const State& state_;
  HostSchedules& schedules_;
  const SetAsideCalendar& calendar_;
  SupplyTally tally_;
  std::vector<Candidate> candidates_;
  std::vector<Turn> turns_;  // A heap.
  IdVector<HostId, std::uint64_t> introduced_in_;
  std::uint64_t search_ = 0;
  bool may_fall_ = false;  // Some candidate's supply may be less at a later start.
};

}  // namespace joulesim
