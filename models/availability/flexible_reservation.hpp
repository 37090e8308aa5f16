// EASY's reservation, which fixes a start (the shadow time) but no hosts. Other jobs may take any resources, as long
// as enough are left for the reserved job at that time. It must be the only reservation.
#pragma once

#include <optional>
#include <vector>

#include "models/availability/host_search.hpp"

namespace joulesim {

class FlexibleReservation {
 public:
  FlexibleReservation(const State& state, HostSchedules& schedules, const HostSearch& search)
      : state_(state), schedules_(schedules), search_(search) {}

  // The reserved run. Its start is `never` if there is none.
  PlannedRun run{.start = never};
  std::int64_t extra_cores = 0;  // Free at the shadow time, beyond the reserved job's needs.
  SupplyTally supply;            // What all hosts can then give the job. Only if `run.needs_hosts`.

  [[nodiscard]] bool exists() const { return run.start != never; }
  // True if the job still fits although `allocation` is held until `end`.
  [[nodiscard]] bool survives(const Allocation& allocation, Time end) const;
  // Accounts for a job that is about to start.
  void deduct(const Allocation& allocation, Time end);

  // Excludes the hosts on which `rival` would take resources that the reserved job can use.
  [[nodiscard]] HostFilter hosts_needed_against(const Demand& rival) const;
  // The host's free resources now, without the cores and GPUs that the reserved job could use.
  [[nodiscard]] HostResources spare_devices(HostId host) const;
  // If the reserved job cannot do without the host: the most that another job may hold there beyond the shadow time.
  [[nodiscard]] std::optional<Resources> extra_on(HostId host) const;

 private:
  [[nodiscard]] const HostResources& free_then(HostId host) const {
    return schedules_.steps_from(host, run.start).front().free;
  }
  [[nodiscard]] Supply supply_of(HostId host, const HostResources& free) const;
  // How much less the host could give the reserved job if `held` were still allocated at the shadow time.
  [[nodiscard]] Supply loss(HostId host, const HostResources& held) const;
  void subtract(const Allocation& allocation, SupplyTally& tally) const;

  const State& state_;
  HostSchedules& schedules_;
  const HostSearch& search_;
};

}  // namespace joulesim
