#include "models/state/vacancy.hpp"

#include <algorithm>

namespace joulesim {

Vacancy::Vacancy(const Cluster& cluster) {
  for (const PoolId pool : cluster.pools().ids()) {
    const Portion& capacity = cluster.capacity(pool);
    hosts_.resize(cluster.hosts(pool).last.value, {.free = capacity, .slots = capacity.cores});
    list(cluster.hosts(pool), capacity.cores, Tier::awake);
  }
}

HostRange Vacancy::first_run(std::int32_t free_cores, HostRange range, std::uint32_t count, Tier tier) const {
  const std::vector<IndexSet>& lists = index(tier).by_free_cores;
  if (static_cast<std::size_t>(free_cores) >= lists.size()) return {range.last, range.last};
  const IndexSet& hosts = lists[static_cast<std::size_t>(free_cores)];
  const std::size_t first = hosts.next(range.first.value);
  if (first >= range.last.value) return {range.last, range.last};
  return {HostId{first}, HostId{hosts.end_of_run(first, std::min<std::size_t>(range.last.value, first + count))}};
}

void Vacancy::take(const Allocation& allocation) {
  for (const Slice& slice : allocation) change(slice.hosts, [&](Host& host) { host.free -= slice.held; });
}

void Vacancy::release(const Allocation& allocation) {
  for (const Slice& slice : allocation) change(slice.hosts, [&](Host& host) { host.free += slice.held; });
  ++releases_;
}

void Vacancy::count_displaced(const Allocation& allocation, std::int32_t change) {
  for (const Slice& slice : allocation) {
    for (const HostId host : slice.hosts) hosts_[host].displaced += change;
  }
}

void Vacancy::set_tier(HostRange hosts, Tier tier) {
  change(hosts, [&](Host& host) {
    if (host.tier == Tier::none && tier != Tier::none) ++releases_;
    closed_hosts_ += (tier == Tier::none ? 1 : 0) - (host.tier == Tier::none ? 1 : 0);
    host.tier = tier;
  });
}

// Neighbours mostly have the same cores free, and then move in the index together.
template <class Edit>
void Vacancy::change(HostRange range, Edit edit) {
  for (HostId host = range.first; host < range.last;) {
    const HostId first = host;
    const std::int32_t before = hosts_[first].free.cores;
    const Tier tier = hosts_[first].tier;
    for (; host < range.last && hosts_[host].free.cores == before && hosts_[host].tier == tier; ++host)
      edit(hosts_[host]);
    unlist({first, host}, before, tier);
    list({first, host}, hosts_[first].free.cores, hosts_[first].tier);
  }
}

void Vacancy::list(HostRange range, std::int32_t free_cores, Tier tier) {
  if (free_cores == 0 || tier == Tier::none || range.size() == 0) return;
  Index& own = indexes_[static_cast<std::size_t>(tier)];
  const auto count = static_cast<std::size_t>(free_cores);
  if (own.by_free_cores.size() <= count) own.by_free_cores.resize(count + 1);
  if (own.by_free_cores[count].empty()) own.counts.insert(count, count + 1);
  own.by_free_cores[count].insert(range.first.value, range.last.value);
  own.free_cores += std::int64_t{free_cores} * range.size();
  free_cores_ += std::int64_t{free_cores} * range.size();
}

void Vacancy::unlist(HostRange range, std::int32_t free_cores, Tier tier) {
  if (free_cores == 0 || tier == Tier::none) return;
  Index& own = indexes_[static_cast<std::size_t>(tier)];
  const auto count = static_cast<std::size_t>(free_cores);
  own.by_free_cores[count].erase(range.first.value, range.last.value);
  if (own.by_free_cores[count].empty()) own.counts.erase(count, count + 1);
  own.free_cores -= std::int64_t{free_cores} * range.size();
  free_cores_ -= std::int64_t{free_cores} * range.size();
}

}  // namespace joulesim
