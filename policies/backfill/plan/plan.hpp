// The future as a backfill policy with several reservations sees it: running jobs, and bookings for waiting ones.
#pragma once

#include <functional>
#include <optional>

#include "policies/backfill/plan/host_plan.hpp"

namespace joulesim {

// If any cores will do for every job, it only counts them. Otherwise each booking is on real hosts.
class Plan {
 public:
  // Where the policy's view of time differs from the estimates. Each is optional.
  struct Clock {
    std::function<Duration(JobId, Duration estimate)> length;
    std::function<Time(const Run&)> end;  // Later than now.
  };

  explicit Plan(const State& state, Clock clock = {});

  // Forgets all bookings. The plan is valid for the rest of this pass.
  void begin(Pass& pass);

  // The job's first place, for the slowest hosts that it could get. Nothing if it has none.
  std::optional<Booking> earliest(JobId job, Time from);
  // The same, but at a time that promise() allows.
  std::optional<Booking> earliest_promised(JobId job);
  // See Pass::promise. Jobs that start afterwards must leave it what the gates share out.
  Time promise(const Booking& booking);
  [[nodiscard]] bool holds(const Booking& booking) const;
  void book(const Booking& booking);
  void cancel(const Booking& booking);

  // Starts the job at hand if that disturbs no booking. For one whose time has come, waking its hosts does not count.
  bool try_to_start(JobId job, bool due = false);
  // Excludes only jobs that cannot start now. It takes a job's length as its estimate or more.
  [[nodiscard]] Sieve sieve() const;

 private:
  [[nodiscard]] Duration length_of(JobId job, Duration estimate) const;
  [[nodiscard]] Booking booking_for(const Offer& offer, Time from) const;
  [[nodiscard]] Time first_time_with(std::int64_t cores, Duration length, Time from) const;
  void release(Time time, const Run& run);

  const State& state_;
  Clock clock_;
  bool any_job_needs_hosts_;
  Pass* pass_ = nullptr;
  bool by_host_ = false;
  std::optional<JobId> promised_;
  Profile<std::int64_t> cores_;  // With hosts closed, an upper bound.
  HostPlan hosts_;
};

}  // namespace joulesim
