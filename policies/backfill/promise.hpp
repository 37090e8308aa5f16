// EASY's reservation for one blocked job: its earliest start (the shadow time), and what other jobs may use meanwhile.
#pragma once

#include <cstdint>

#include "models/cluster/demand.hpp"
#include "models/cluster/supply_tally.hpp"
#include "policies/policy.hpp"

namespace joulesim {

// If the job can use any cores, only cores are counted. Otherwise each host is projected to the shadow time.
class Promise {
 public:
  explicit Promise(const State& state);

  // Makes the reservation for `job`, in place of the previous one. It is valid until a running job ends or changes.
  void make(JobId job, Pass& pass);

  // Makes and returns the reservation of the head of the queue. Empty if there is no such job or no shadow time.
  std::vector<Reservation> to_head(Pass& pass);

  // The shadow time. `never` if the open hosts could not hold the job even when empty, or a gate never allows it.
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] bool depends_on_hosts() const { return by_host_; }
  // A filter for backfill candidates. It excludes only jobs that cannot start now without delaying the reserved job.
  [[nodiscard]] QueueFilter filter() const;
  [[nodiscard]] bool survives(const Offer& offer) const;
  // survives() is true if the offer does not delay the reserved job. This one ignores what gates ration, such as watts.
  [[nodiscard]] bool leaves_hosts(const Offer& offer) const;
  // Excludes the hosts on which `job` would take resources that the reserved job can use.
  [[nodiscard]] HostFilter hosts_needed_against(JobId job) const;
  // True if it matters which cores or GPUs of a host the reserved job gets, and not only how many.
  [[nodiscard]] bool depends_on_devices() const { return demand_.needs_devices(); }
  // The host's free resources now, without the cores and GPUs that the reserved job could use.
  [[nodiscard]] HostResources spare_devices(HostId host) const;
  // Deducts an offer that is about to start from the resources that will be free at the shadow time.
  void deduct(const Offer& offer);

 private:
  struct Projection {
    HostResources free;
    std::uint64_t revision = 0;
  };

  void find_time(JobId job, Pass& pass);
  void count_cores();
  void project_hosts();
  void survey_hosts();
  void put_off_until(Time time);
  void count_in(const Timeline::Step& step);
  [[nodiscard]] bool outlasts(const Offer& offer) const { return offer.ready + offer.estimate > time_; }
  [[nodiscard]] const HostResources& free_then(HostId host) const;
  // A writable free_then(). From this call on, the host's projection no longer follows its current state.
  HostResources& project(HostId host);
  [[nodiscard]] Supply supply_of(HostId host, const HostResources& free) const;
  // How much less the host could give the reserved job if `held` were still allocated at the shadow time.
  [[nodiscard]] Supply loss(HostId host, const HostResources& held) const;

  const State& state_;
  const Pass* pass_ = nullptr;
  Demand demand_;
  Time time_ = never;
  std::int64_t spare_cores_ = 0;  // EASY's extra cores: free at the shadow time, beyond the reserved job's needs.
  bool by_host_ = false;
  SupplyTally supply_;
  bool any_job_needs_hosts_;
  // The most that any one host has free, and the most that any can give to a job that runs past the shadow time.
  Resources on_a_host_ = Size{}.on_a_host;
  Resources on_a_host_if_long_ = Size{}.on_a_host;
  IdVector<HostId, Projection> projections_;  // An entry of an older edition is stale: use the host's current state.
  std::uint64_t edition_ = 0;
};

}  // namespace joulesim
