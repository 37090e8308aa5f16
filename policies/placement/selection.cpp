#include "policies/placement/selection.hpp"

#include <algorithm>

namespace joulesim {
namespace {

bool continues(const Slice& slice, const Slice& next) {
  return slice.hosts.last == next.hosts.first && slice.pool == next.pool && slice.cores == next.cores;
}

void mark(IdVector<HostId, std::uint8_t>& flags, HostRange hosts, std::uint8_t value) {
  std::fill_n(&flags[hosts.first], hosts.size(), value);
}

}  // namespace

Selection::Selection(const State& state, const IdVector<PoolId, Level>& levels)
    : state_(state), levels_(levels), taken_(state.cluster.hosts().size()) {}

void Selection::begin(const Demand& demand, const HostFilter& avoid, const HostRoom* room) {
  demand_ = demand;
  room_ = room;
  avoid_ = avoid ? &avoid : nullptr;
  clear();
}

void Selection::clear() {
  for (const Slice& slice : allocation_) mark(taken_, slice.hosts, 0);
  allocation_.clear();
  missing_cores_ = demand_.cores;
  missing_large_ = demand_.large.hosts;
  missing_small_ = demand_.small.hosts;
}

std::int32_t Selection::share_of(HostId host) const {
  if (taken_[host] != 0 || !state_.vacancy.is_open(host) || !demand_.may_use(host)) return 0;
  const Cluster& cluster = state_.cluster;
  const Resources free = room_ != nullptr ? (*room_)(host) : state_.vacancy.free(host);
  const std::int32_t room = demand_.room(free, cluster.capacity(cluster.pool_of(host)));
  if (room == 0 || (avoid_ != nullptr && (*avoid_)(host))) return 0;
  if (!demand_.has_shape()) return std::min(room, missing_cores_);
  // Large shares go first, so no order of hosts can use one up on a small share and then lack it.
  if (missing_large_ > 0 && room >= demand_.large.cores) return demand_.large.cores;
  return missing_small_ > 0 && room >= demand_.small.cores ? demand_.small.cores : 0;
}

bool Selection::take(HostId host) {
  if (const std::int32_t cores = share_of(host); cores > 0) {
    if (demand_.has_shape()) --(cores == demand_.large.cores ? missing_large_ : missing_small_);
    add({host, host + 1}, cores);
  }
  return complete();
}

void Selection::take_whole_hosts(PoolId pool) {
  const Resources& capacity = state_.cluster.capacity(pool);
  const std::int32_t each = demand_.room(capacity, capacity);
  if (demand_.has_shape() || each == 0 || demand_.hosts_in(pool, state_.cluster) == 0) return;
  const bool any_host = avoid_ == nullptr && room_ == nullptr &&
                        demand_.hosts_in(pool, state_.cluster) == state_.cluster.pool(pool).count;
  for (HostRange rest = state_.cluster.hosts(pool); missing_cores_ >= each;) {
    const auto wanted = static_cast<std::uint32_t>(missing_cores_ / each);
    const HostRange run = state_.vacancy.first_run(capacity.cores, rest, wanted);
    if (run.size() == 0) return;
    rest.first = run.last;
    if (any_host && std::none_of(&taken_[run.first], &taken_[run.first] + run.size(), std::identity{})) {
      add(run, each);
    } else {
      for (const HostId host : run) take(host);
    }
  }
}

void Selection::add(HostRange hosts, std::int32_t cores) {
  const PoolId pool = state_.cluster.pool_of(hosts.first);
  const Slice slice{hosts, pool, cores, demand_.held(cores, state_.cluster.capacity(pool)), levels_[pool]};
  if (!allocation_.empty() && continues(allocation_.back(), slice)) {
    allocation_.back().hosts.last = hosts.last;
  } else {
    allocation_.push_back(slice);
  }
  mark(taken_, hosts, 1);
  missing_cores_ -= cores * static_cast<std::int32_t>(hosts.size());
}

void Selection::finish(Allocation& allocation) {
  std::ranges::sort(allocation_, {}, [](const Slice& slice) { return slice.hosts.first; });
  allocation.clear();
  for (const Slice& slice : allocation_) {
    if (!allocation.empty() && continues(allocation.back(), slice)) {
      allocation.back().hosts.last = slice.hosts.last;
    } else {
      allocation.push_back(slice);
    }
  }
}

}  // namespace joulesim
