#include "policies/backfill/promise.hpp"

#include <algorithm>

namespace joulesim {

void Promise::make(JobId job) {
  demand_ = Demand(state_.jobs.request(job), state_.cluster);
  by_host_ = !demand_.only_cores() || !state_.vacancy.all_open();
  time_ = state_.now;
  spare_cores_ = state_.vacancy.free_cores() - demand_.cores;
  if (by_host_) {
    project_hosts();
  } else {
    count_cores();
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
  supply_ = {};
  state_.vacancy.emptiest_first(cluster.hosts(), demand_.smallest_share(), [&](HostId host) {
    supply_ = supply_ + demand_.supply(state_.vacancy.free(host), cluster.capacity(cluster.pool_of(host)));
    return false;
  });
  for (const auto& [deadline, step] : state_.timeline.steps()) {
    if (demand_.met_by(supply_) && deadline > time_) return;
    time_ = deadline;
    spare_cores_ += step.cores;
    for (const Run* run : step.runs) {
      for (const Slice& slice : run->allocation) {
        for (const HostId host : slice.hosts) adjust(host, slice.held);
      }
    }
  }
  if (!demand_.met_by(supply_)) time_ = never;
}

Sieve Promise::sieve() const {
  if (time_ == never) return {.cores = state_.vacancy.free_cores()};
  return {.cores = state_.vacancy.free_cores(), .short_limit = time_ - state_.now, .cores_if_long = spare_cores_};
}

bool Promise::survives(const Offer& offer) const {
  if (!outlasts(offer)) return true;
  if (!by_host_) return cores_held(offer.allocation) <= spare_cores_;
  Supply left = supply_;
  for (const Slice& slice : offer.allocation) {
    for (const HostId host : slice.hosts) left = left + effect(host, Resources{} - slice.held);
  }
  return demand_.met_by(left);
}

HostFilter Promise::hosts_needed_against(JobId job) const {
  return [this, rival = Demand(state_.jobs.request(job), state_.cluster)](HostId host) {
    const Resources& capacity = state_.cluster.capacity(state_.cluster.pool_of(host));
    const std::int32_t share =
        std::min(rival.room(state_.vacancy.free(host), capacity), rival.has_shape() ? rival.large.cores : rival.cores);
    return effect(host, Resources{} - rival.held(share, capacity)) != Supply{};
  };
}

void Promise::deduct(const Offer& offer) {
  const bool still_there = outlasts(offer);
  if (still_there) spare_cores_ -= cores_held(offer.allocation);
  if (!by_host_) return;
  // Also when it is gone by then: the projection must no longer follow the host's present state.
  for (const Slice& slice : offer.allocation) {
    for (const HostId host : slice.hosts) adjust(host, still_there ? Resources{} - slice.held : Resources{});
  }
}

const Resources& Promise::free_then(HostId host) const {
  return projections_[host].edition == edition_ ? projections_[host].free : state_.vacancy.free(host);
}

Supply Promise::effect(HostId host, const Resources& more) const {
  if (!state_.vacancy.is_open(host)) return {};
  const Resources& capacity = state_.cluster.capacity(state_.cluster.pool_of(host));
  return demand_.supply(free_then(host) + more, capacity) - demand_.supply(free_then(host), capacity);
}

void Promise::adjust(HostId host, const Resources& more) {
  supply_ = supply_ + effect(host, more);
  projections_[host] = {free_then(host) + more, edition_};
}

}  // namespace joulesim
