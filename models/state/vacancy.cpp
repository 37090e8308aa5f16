#include "models/state/vacancy.hpp"

#include <algorithm>

namespace joulesim {

Vacancy::Vacancy(const Cluster& cluster) {
  for (const PoolId pool : cluster.pools().ids()) {
    const Portion& capacity = cluster.capacity(pool);
    hosts_.resize(cluster.hosts(pool).last.value, {.free = capacity});
    by_free_cores_.resize(std::max(by_free_cores_.size(), static_cast<std::size_t>(capacity.cores) + 1));
    list(cluster.hosts(pool), capacity.cores);
  }
}

HostRange Vacancy::first_run(std::int32_t free_cores, HostRange range, std::uint32_t count) const {
  const IndexSet& hosts = by_free_cores_[static_cast<std::size_t>(free_cores)];
  const std::size_t first = hosts.next(range.first.value);
  if (first >= range.last.value) return {range.last, range.last};
  return {HostId{first}, HostId{hosts.end_of_run(first, std::min<std::size_t>(range.last.value, first + count))}};
}

void Vacancy::take(const Allocation& allocation) {
  for (const Slice& slice : allocation) change(slice.hosts, [&](Portion& free) { free -= slice.held; });
}

void Vacancy::release(const Allocation& allocation) {
  for (const Slice& slice : allocation) change(slice.hosts, [&](Portion& free) { free += slice.held; });
  ++releases_;
}

void Vacancy::set_open(HostId host, bool open) {
  if (hosts_[host].open == open) return;
  hosts_[host].open = open;
  closed_hosts_ += open ? -1 : 1;
  if (open) {
    list({host, host + 1}, free(host).cores);
    ++releases_;
  } else {
    unlist({host, host + 1}, free(host).cores);
  }
}

// Neighbours mostly have the same cores free, and then move in the index together.
template <class Edit>
void Vacancy::change(HostRange range, Edit edit) {
  for (HostId host = range.first; host < range.last;) {
    const HostId first = host;
    const std::int32_t before = hosts_[first].free.cores;
    const bool open = hosts_[first].open;
    for (; host < range.last && hosts_[host].free.cores == before && hosts_[host].open == open; ++host) {
      edit(hosts_[host].free);
    }
    if (!open) continue;
    unlist({first, host}, before);
    list({first, host}, hosts_[first].free.cores);
  }
}

void Vacancy::list(HostRange range, std::int32_t free_cores) {
  if (free_cores == 0) return;
  const auto count = static_cast<std::size_t>(free_cores);
  if (by_free_cores_[count].empty()) counts_.insert(count, count + 1);
  by_free_cores_[count].insert(range.first.value, range.last.value);
  free_cores_ += std::int64_t{free_cores} * range.size();
}

void Vacancy::unlist(HostRange range, std::int32_t free_cores) {
  if (free_cores == 0) return;
  const auto count = static_cast<std::size_t>(free_cores);
  by_free_cores_[count].erase(range.first.value, range.last.value);
  if (by_free_cores_[count].empty()) counts_.erase(count, count + 1);
  free_cores_ -= std::int64_t{free_cores} * range.size();
}

}  // namespace joulesim
