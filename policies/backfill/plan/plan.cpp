#include "policies/backfill/plan/plan.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace joulesim {

Plan::Plan(const State& state, Clock clock)
    : state_(state),
      clock_(std::move(clock)),
      any_job_needs_hosts_(any_job_needs_hosts(state.jobs, state.cluster)),
      hosts_(state) {}

void Plan::begin(Pass& pass) {
  pass_ = &pass;
  promised_.reset();
  by_host_ = any_job_needs_hosts_ || !state_.free_resources.all_open();
  cores_.reset(state_.now, state_.free_resources.free_cores());
  if (by_host_) hosts_.reset();
  std::vector<std::pair<Time, const RunningJob*>> ends;
  for (const auto& [expected, step] : state_.timeline.steps()) {
    const Time end = std::max(expected, end_after(state_.now, {}));
    if (by_host_ || clock_.end) {
      for (const RunningJob* run : step.running) ends.emplace_back(clock_.end ? clock_.end(*run) : end, run);
    } else if (end != never) {
      cores_.release(end, step.cores);
    }
  }
  const auto earlier = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (!std::ranges::is_sorted(ends, earlier)) std::ranges::sort(ends, earlier);
  for (const auto& [end, run] : ends) release(end, *run);
}

void Plan::release(Time time, const RunningJob& run) {
  if (time == never) return;
  cores_.release(time, cores_held(run.allocation));
  if (by_host_) hosts_.release(time, run.allocation);
}

Duration Plan::length_of(JobId job, Duration estimate) const {
  return clock_.length ? clock_.length(job, estimate) : estimate;
}

Time Plan::first_time_with(std::int64_t cores, Duration length, Time from) const {
  const auto& steps = cores_.steps();
  Time start = from;
  Time end = end_after(start, length);
  for (std::size_t step = cores_.step_at(from); step < steps.size() && steps[step].from < end; ++step) {
    if (steps[step].free >= cores) continue;
    if (step + 1 == steps.size()) return never;
    start = steps[step + 1].from;
    end = end_after(start, length);
  }
  return start;
}

std::optional<Booking> Plan::earliest(JobId job, Time from) {
  const Duration length = length_of(job, pass_->longest_estimate(job));
  const std::int32_t cores = state_.jobs.request(job).cores;
  const Time start = first_time_with(cores, length, from);
  if (start == never) return std::nullopt;
  return by_host_ ? hosts_.earliest(job, length, start) : Booking{job, start, end_after(start, length), cores};
}

std::optional<Booking> Plan::earliest_promised(JobId job) {
  auto booking = earliest(job, state_.now);
  while (booking) {
    const Time allowed = promise(*booking);
    if (allowed == booking->start) break;
    booking = allowed != never ? earliest(job, allowed) : std::nullopt;
  }
  return booking;
}

Time Plan::promise(const Booking& booking) {
  const Time allowed = pass_->promise(booking.job, booking.start);
  promised_ = allowed != never ? std::optional(booking.job) : std::nullopt;
  return allowed;
}

bool Plan::holds(const Booking& booking) const {
  if (booking.start < state_.now) return false;
  return by_host_ ? hosts_.holds(booking.hosts, booking.start, booking.end)
                  : cores_.least(booking.start, booking.end) >= booking.cores;
}

void Plan::book(const Booking& booking) {
  cores_.take(booking.start, booking.end, booking.cores);
  if (by_host_) hosts_.book(booking);
}

void Plan::cancel(const Booking& booking) {
  cores_.give_back(booking.start, booking.end, booking.cores);
  if (by_host_) hosts_.cancel(booking);
}

Booking Plan::booking_for(const Offer& offer, Time from) const {
  return {offer.job, state_.now, end_after(from, length_of(offer.job, offer.estimate)), cores_held(offer.allocation),
          by_host_ ? offer.allocation : Allocation{}};
}

bool Plan::try_to_start(JobId job, bool due) {
  const auto booking_of = [&](const Offer& offer) { return booking_for(offer, due ? state_.now : offer.ready); };
  const Time soonest_end = end_after(state_.now, length_of(job, state_.estimate(job)));
  if (cores_.least(state_.now, soonest_end) < state_.jobs.request(job).cores) return false;
  const Offer* offer = pass_->offer({});
  if (offer != nullptr && by_host_ && !holds(booking_of(*offer))) {
    // Placement's first choice collides with a booking, so try within the resources that the bookings leave.
    const Time end = end_after(state_.now, length_of(job, pass_->longest_estimate(job)));
    offer = pass_->offer_within([&](HostId host) { return hosts_.room(host, state_.now, end); });
  }
  if (offer == nullptr || (promised_.value_or(job) != job && !pass_->keeps_promise(*offer))) return false;
  const Booking booking = booking_of(*offer);
  if (!holds(booking)) return false;
  book(booking);
  if (promised_ == job) promised_.reset();
  pass_->start();
  return true;
}

// A QueueFilter has only one threshold, so the profile's minimum stands for the whole profile.
QueueFilter Plan::filter() const {
  const auto& steps = cores_.steps();
  const auto dip = std::ranges::min_element(steps, {}, &Profile<std::int64_t>::Step::free);
  return {.room = {steps.front().free}, .short_limit = dip->from - state_.now, .room_if_long = {dip->free}};
}

}  // namespace joulesim
