// The earliest start that can be promised to a blocked job (its shadow time), and what others may take meanwhile.
#pragma once

#include <cstdint>

#include "models/cluster/demand.hpp"
#include "models/cluster/supply_tally.hpp"
#include "policies/policy.hpp"

namespace joulesim {

// If any cores will do for the job, a count settles everything. Otherwise each host is projected to the shadow time.
class Promise {
 public:
  explicit Promise(const State& state);

  // Replaces the last promise. Valid until a run ends or changes.
  void make(JobId job, Pass& pass);

  // Makes one to the first job in line, if there is one and it can be given a time.
  std::vector<Reservation> to_head(Pass& pass);

  // `never` when the hosts that are open could not hold the job even if empty.
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] bool depends_on_hosts() const { return by_host_; }
  // Excludes only jobs that cannot start now without breaking the promise.
  [[nodiscard]] Sieve sieve() const;
  [[nodiscard]] bool survives(const Offer& offer) const;
  // The same, for hosts alone and not for what gates share out.
  [[nodiscard]] bool leaves_hosts(const Offer& offer) const;
  // Picks the hosts where `job` would take something that the promised job can use.
  [[nodiscard]] HostFilter hosts_needed_against(JobId job) const;
  // True when it matters which cores or GPUs of a host the promised job gets.
  [[nodiscard]] bool depends_on_parts() const { return demand_.needs_parts(); }
  // What a host has free now, without the parts that the promised job could use.
  [[nodiscard]] Portion spare_parts(HostId host) const;
  // For an offer that is about to start.
  void deduct(const Offer& offer);

 private:
  struct Projection {
    Portion free;
    std::uint64_t edition = 0;
  };

  void find_time(JobId job, Pass& pass);
  void count_cores();
  void project_hosts();
  void survey_hosts();
  void put_off_until(Time time);
  void count_in(const Timeline::Step& step);
  [[nodiscard]] bool outlasts(const Offer& offer) const { return offer.ready + offer.estimate > time_; }
  [[nodiscard]] const Portion& free_then(HostId host) const;
  // The same, to be changed. It no longer follows the host's present state.
  Portion& project(HostId host);
  [[nodiscard]] Supply supply_of(HostId host, const Portion& free) const;
  // What the supply would lose if `held` were still taken at the shadow time.
  [[nodiscard]] Supply loss(HostId host, const Portion& held) const;

  const State& state_;
  const Pass* pass_ = nullptr;
  Demand demand_;
  Time time_ = never;
  std::int64_t spare_cores_ = 0;  // Free at the shadow time, beyond the job's own.
  bool by_host_ = false;
  SupplyTally supply_;
  bool any_job_needs_hosts_;
  // The most that one host has free, and the most that one can give to a job that outlasts the shadow time.
  Resources on_a_host_ = Size{}.on_a_host;
  Resources on_a_host_if_long_ = Size{}.on_a_host;
  IdVector<HostId, Projection> projections_;  // Those of an older edition are as they are now.
  std::uint64_t edition_ = 0;
};

}  // namespace joulesim
