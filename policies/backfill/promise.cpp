#include "policies/backfill/promise.hpp"

#include <algorithm>

namespace joulesim {

Promise::Promise(const State& state)
    : state_(state), any_job_needs_hosts_(any_job_needs_hosts(state.jobs, state.cluster)) {}

void Promise::make(JobId job, Pass& pass) {
  find_time(job, pass);
  if (any_job_needs_hosts_) survey_hosts();
}

std::vector<Reservation> Promise::to_head(Pass& pass) {
  pass.rewind();
  const auto head = pass.next({});
  if (head) find_time(*head, pass);
  return head && time_ != never ? std::vector{Reservation{*head, time_}} : std::vector<Reservation>{};
}

void Promise::find_time(JobId job, Pass& pass) {
  pass_ = &pass;
  demand_ = Demand(state_.jobs.request(job), state_.cluster);
  by_host_ = !demand_.only_cores() || !state_.vacancy.all_open();
  time_ = state_.now;
  spare_cores_ = state_.vacancy.free_cores() - demand_.cores;
  if (by_host_) {
    project_hosts();
  } else {
    count_cores();
  }
  if (time_ != never) put_off_until(pass.promise(job, time_));
}

// On a busy cluster the free cores gather on the very hosts that the job waits for, and few others can have them.
void Promise::survey_hosts() {
  const Cluster& cluster = state_.cluster;
  const bool needs_every_host =
      demand_.has_shape() && !demand_.keeps_one_speed(state_.now) && time_ != never && !supply_.is_enough({.hosts = 1});
  Resources largest;
  for (const PoolId pool : cluster.pools().ids()) largest = most_of(largest, cluster.capacity(pool));
  on_a_host_ = on_a_host_if_long_ = {};
  state_.vacancy.visit_open(1, [&](HostId host) {
    const PoolId pool = cluster.pool_of(host);
    Resources spare = state_.vacancy.free(host).counts();
    on_a_host_ = most_of(on_a_host_, spare);
    if (needs_every_host && supply_of(host, free_then(host)).hosts > 0) {
      spare = least_of(spare, free_then(host) - demand_.counted(demand_.smallest_share(), pool));
    }
    if (spare.cores > 0) on_a_host_if_long_ = most_of(on_a_host_if_long_, spare);
    return on_a_host_if_long_ == largest;
  });
}

void Promise::put_off_until(Time time) {
  if (time == time_) return;
  const Timeline::Steps& steps = state_.timeline.steps();
  for (auto step = steps.upper_bound(time_); step != steps.end() && step->first <= time; ++step) count_in(step->second);
  time_ = time;
}

void Promise::count_in(const Timeline::Step& step) {
  spare_cores_ += step.cores;
  if (!by_host_) return;
  for (const Run* run : step.runs) {
    for (const Slice& slice : run->allocation) {
      for (const HostId host : slice.hosts) {
        Portion& free = project(host);
        const Supply before = supply_of(host, free);
        supply_.add(slice.pool, supply_of(host, free += slice.held) - before);
      }
    }
  }
}

void Promise::count_cores() {
  if (spare_cores_ >= 0) return;
  const Timeline::Release release = state_.timeline.first_release_of(-spare_cores_);
  time_ = release.time;
  spare_cores_ += release.cores;
}

void Promise::project_hosts() {
  const Cluster& cluster = state_.cluster;
  projections_.resize(cluster.hosts().size());
  ++edition_;
  supply_ = SupplyTally(demand_, state_.now);
  state_.vacancy.visit_open(demand_.smallest_share(), [&](HostId host) {
    supply_.add(cluster.pool_of(host), supply_of(host, state_.vacancy.free(host)));
    return false;
  });
  for (const auto& [end, step] : state_.timeline.steps()) {
    if (supply_.is_enough() && end > time_) return;
    time_ = end;
    count_in(step);
  }
  if (!supply_.is_enough()) time_ = never;
}

Sieve Promise::sieve() const {
  const Size room{state_.vacancy.free_cores(), on_a_host_};
  if (time_ == never) return {.room = room};
  return {.room = room, .short_limit = time_ - state_.now, .room_if_long = {spare_cores_, on_a_host_if_long_}};
}

bool Promise::survives(const Offer& offer) const {
  return !outlasts(offer) || (leaves_hosts(offer) && pass_->keeps_promise(offer));
}

bool Promise::leaves_hosts(const Offer& offer) const {
  if (!outlasts(offer)) return true;
  if (!by_host_) return cores_held(offer.allocation) <= spare_cores_;
  SupplyTally left = supply_;
  for (const Slice& slice : offer.allocation) {
    for (const HostId host : slice.hosts) left.add(slice.pool, loss(host, slice.held) * -1);
  }
  return left.is_enough();
}

HostFilter Promise::hosts_needed_against(JobId job) const {
  return [this, rival = Demand(state_.jobs.request(job), state_.cluster)](HostId host) {
    const PoolId pool = state_.cluster.pool_of(host);
    const Portion& free = state_.vacancy.free(host);
    const std::int32_t share = rival.room(free, pool, rival.full_share());
    return share > 0 && loss(host, rival.slice(share, free, pool).held) != Supply{};
  };
}

Portion Promise::spare_parts(HostId host) const {
  const PoolId pool = state_.cluster.pool_of(host);
  Portion spare = state_.vacancy.free(host);
  Portion then = free_then(host);
  if (supply_of(host, then) == Supply{}) return spare;
  const bool takes_small = demand_.has_shape() && !demand_.fits(demand_.large.cores, then, pool);
  const std::int32_t share = takes_small ? demand_.small.cores : demand_.room(then, pool, demand_.full_share());
  const Slice promised = demand_.slice(share, then, pool);
  spare.lower_to(then -= promised.held);
  return spare;
}

void Promise::deduct(const Offer& offer) {
  const bool still_there = outlasts(offer);
  if (still_there) spare_cores_ -= cores_held(offer.allocation);
  if (!by_host_) return;
  for (const Slice& slice : offer.allocation) {
    for (const HostId host : slice.hosts) {
      if (still_there) supply_.add(slice.pool, loss(host, slice.held) * -1);
      Portion& free = project(host);  // Also when the job is gone by then.
      if (still_there) free -= slice.held;
    }
  }
}

const Portion& Promise::free_then(HostId host) const {
  return projections_[host].edition == edition_ ? projections_[host].free : state_.vacancy.free(host);
}

Portion& Promise::project(HostId host) {
  Projection& projection = projections_[host];
  if (projection.edition != edition_) {
    const Portion& now = state_.vacancy.free(host);
    projection = {demand_.needs_parts() ? now : Portion(now.counts()), edition_};
  }
  return projection.free;
}

Supply Promise::supply_of(HostId host, const Portion& free) const {
  if (!state_.vacancy.is_open(host) || !demand_.may_use(host)) return {};
  return demand_.supply(free, state_.cluster.pool_of(host));
}

Supply Promise::loss(HostId host, const Portion& held) const {
  const Portion& then = free_then(host);
  const Supply before = supply_of(host, then);
  if (before == Supply{}) return {};
  Portion left = demand_.needs_parts() ? then : Portion(then.counts());
  return before - supply_of(host, left -= held);
}

}  // namespace joulesim
