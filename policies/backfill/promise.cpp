#include "policies/backfill/promise.hpp"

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
  by_host_ = !demand_.only_cores() || !state_.free_resources.all_open();
  time_ = state_.now;
  spare_cores_ = state_.free_resources.free_cores() - demand_.cores;
  if (by_host_) {
    project_hosts();
  } else {
    count_cores();
  }
  if (time_ != never) put_off_until(pass.promise(job, time_));
}

// Tightens filter(). On a busy cluster, free cores collect on the reserved job's hosts, where few jobs may use them.
void Promise::survey_hosts() {
  const Cluster& cluster = state_.cluster;
  const bool needs_every_host =
      demand_.has_shape() && !demand_.keeps_one_speed(state_.now) && time_ != never && !supply_.is_enough({.hosts = 1});
  Resources largest;
  for (const PoolId pool : cluster.pools().ids()) largest = most_of(largest, cluster.capacity(pool));
  on_a_host_ = on_a_host_if_long_ = {};
  state_.free_resources.visit_open(1, [&](HostId host) {
    const PoolId pool = cluster.pool_of(host);
    Resources spare = state_.free_resources.free(host).counts();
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
  for (const RunningJob* run : step.running) {
    for (const AllocationChunk& chunk : run->allocation) {
      for (const HostId host : chunk.hosts) {
        HostResources& free = project(host);
        const Supply before = supply_of(host, free);
        supply_.add(chunk.pool, supply_of(host, free += chunk.held) - before);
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
  state_.free_resources.visit_open(demand_.smallest_share(), [&](HostId host) {
    supply_.add(cluster.pool_of(host), supply_of(host, state_.free_resources.free(host)));
    return false;
  });
  for (const auto& [end, step] : state_.timeline.steps()) {
    if (supply_.is_enough() && end > time_) return;
    time_ = end;
    count_in(step);
  }
  if (!supply_.is_enough()) time_ = never;
}

QueueFilter Promise::filter() const {
  const Size room{state_.free_resources.free_cores(), on_a_host_};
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
  for (const AllocationChunk& chunk : offer.allocation) {
    for (const HostId host : chunk.hosts) left.add(chunk.pool, loss(host, chunk.held) * -1);
  }
  return left.is_enough();
}

HostFilter Promise::hosts_needed_against(JobId job) const {
  return [this, rival = Demand(state_.jobs.request(job), state_.cluster)](HostId host) {
    const PoolId pool = state_.cluster.pool_of(host);
    const HostResources& free = state_.free_resources.free(host);
    const std::int32_t share = rival.room(free, pool, rival.full_share());
    return share > 0 && loss(host, rival.chunk(share, free, pool).held) != Supply{};
  };
}

HostResources Promise::spare_devices(HostId host) const {
  const PoolId pool = state_.cluster.pool_of(host);
  HostResources spare = state_.free_resources.free(host);
  HostResources then = free_then(host);
  if (supply_of(host, then) == Supply{}) return spare;
  const bool takes_small = demand_.has_shape() && !demand_.fits(demand_.large.cores, then, pool);
  const std::int32_t share = takes_small ? demand_.small.cores : demand_.room(then, pool, demand_.full_share());
  const AllocationChunk promised = demand_.chunk(share, then, pool);
  spare.lower_to(then -= promised.held);
  return spare;
}

void Promise::deduct(const Offer& offer) {
  const bool still_there = outlasts(offer);
  if (still_there) spare_cores_ -= cores_held(offer.allocation);
  if (!by_host_) return;
  for (const AllocationChunk& chunk : offer.allocation) {
    for (const HostId host : chunk.hosts) {
      if (still_there) supply_.add(chunk.pool, loss(host, chunk.held) * -1);
      HostResources& free = project(host);  // Needed even if the offered job ends before the shadow time.
      if (still_there) free -= chunk.held;
    }
  }
}

const HostResources& Promise::free_then(HostId host) const {
  return projections_[host].revision == edition_ ? projections_[host].free : state_.free_resources.free(host);
}

HostResources& Promise::project(HostId host) {
  Projection& projection = projections_[host];
  if (projection.revision != edition_) {
    const HostResources& now = state_.free_resources.free(host);
    projection = {demand_.needs_devices() ? now : HostResources(now.counts()), edition_};
  }
  return projection.free;
}

Supply Promise::supply_of(HostId host, const HostResources& free) const {
  if (!state_.free_resources.is_open(host) || !demand_.may_use(host)) return {};
  return demand_.supply(free, state_.cluster.pool_of(host));
}

Supply Promise::loss(HostId host, const HostResources& held) const {
  const HostResources& then = free_then(host);
  const Supply before = supply_of(host, then);
  if (before == Supply{}) return {};
  HostResources left = demand_.needs_devices() ? then : HostResources(then.counts());
  return before - supply_of(host, left -= held);
}

}  // namespace joulesim
