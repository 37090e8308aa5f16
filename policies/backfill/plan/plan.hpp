// The availability profile for backfill with several reservations: free resources over time, less those reserved.
#pragma once

#include <functional>
#include <optional>

#include "policies/backfill/plan/host_plan.hpp"

namespace joulesim {

// If every job can use any cores and all hosts are open, only cores are counted. Otherwise bookings name their hosts.
class Plan {
 public:
  // Optional overrides, for a policy that does not take job durations and end times directly from the estimates.
  struct Clock {
    std::function<Duration(JobId, Duration estimate)> length;
    std::function<Time(const RunningJob&)> end;  // Must return a time after now.
  };

  explicit Plan(const State& state, Clock clock = {});

  // Rebuilds the profile from the running jobs, without any bookings. It is valid for the rest of this pass.
  void begin(Pass& pass);

  // Finds the job's earliest possible booking from `from` on, if any, assuming the slowest hosts that it could get.
  std::optional<Booking> earliest(JobId job, Time from);
  // Like earliest() from now, but at a time that the gates also allow. It calls promise().
  std::optional<Booking> earliest_promised(JobId job);
  // Calls Pass::promise(). Jobs that start afterwards must leave the booked job its share of what the gates ration.
  Time promise(const Booking& booking);
  [[nodiscard]] bool holds(const Booking& booking) const;
  void book(const Booking& booking);
  void cancel(const Booking& booking);

  // Starts the pass's current job if that delays no booking. If its reservation is `due`, host wake-up time is ignored.
  bool try_to_start(JobId job, bool due = false);
  // Excludes only jobs that cannot start now, provided that Clock::length is never less than a job's estimate.
  [[nodiscard]] QueueFilter filter() const;

 private:
  [[nodiscard]] Duration length_of(JobId job, Duration estimate) const;
  [[nodiscard]] Booking booking_for(const Offer& offer, Time from) const;
  [[nodiscard]] Time first_time_with(std::int64_t cores, Duration length, Time from) const;
  void release(Time time, const RunningJob& run);

  const State& state_;
  Clock clock_;
  bool any_job_needs_hosts_;
  Pass* pass_ = nullptr;
  bool by_host_ = false;
  std::optional<JobId> promised_;
  Profile<std::int64_t> cores_;  // Free cores over time. Only an upper bound while some hosts are closed.
  HostPlan hosts_;
};

}  // namespace joulesim
