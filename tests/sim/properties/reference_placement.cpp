#include "tests/sim/properties/reference_placement.hpp"

#include <algorithm>
#include <numeric>

namespace joulesim::reference {

std::vector<std::size_t> by_free_cores(const Hosts& hosts, bool most_first) {
  std::vector<std::size_t> order(hosts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t h) { return most_first ? -hosts[h].free_cores() : hosts[h].free_cores(); });
  return order;
}

Shares place_in_order(const Job& job, const Hosts& hosts, const std::vector<std::size_t>& order) {
  Shares shares(hosts.size());
  std::vector<int> left = even_shares(job);
  int missing = job.cores;
  for (const std::size_t h : order) {
    const int room = hosts[h].room_for(job);
    if (job.hosts == 0) missing -= shares[h] = std::min(missing, room);
    const auto share = std::ranges::find_if(left, [&](int cores) { return cores <= room; });
    if (share == left.end()) continue;
    shares[h] = *share;
    left.erase(share);
  }
  return shares;
}

namespace {

// Whole free hosts, then the tightest fit for the rest. Where no host holds that, the largest holes go first.
Shares pack(const Job& job, const Hosts& hosts) {
  Shares shares(hosts.size());
  int missing = job.cores;
  const auto room = [&](std::size_t h) { return shares[h] > 0 ? 0 : hosts[h].room_for(job); };
  const auto take = [&](std::size_t h) {
    const int cores = std::min(missing, room(h));
    shares[h] += cores;
    missing -= cores;
  };
  const auto take_tightest = [&] {
    for (const std::size_t h : by_free_cores(hosts, false)) {
      if (room(h) >= missing) take(h);
    }
  };
  for (std::size_t h = 0; h < hosts.size(); ++h) {
    const Pool& pool = *hosts[h].pool;
    if (hosts[h].free_cores() == pool.cores && Host{&pool, pool.cores, pool.memory, pool.gpus}.room_for(job) <= missing)
      take(h);
  }
  take_tightest();
  for (const std::size_t h : by_free_cores(hosts, true)) {
    if (room(h) >= missing) take_tightest();
    take(h);
  }
  return shares;
}

}  // namespace

void Host::give(const Job& job, int share) {
  if (share == 0) return;
  cores -= job.exclusive ? pool->cores : share;
  memory -= share * job.memory_per_core;
  gpus -= job.gpus;
}

int Host::room_for(const Job& job) const {
  if (gpus < job.gpus || (job.exclusive && cores < pool->cores)) return 0;
  return job.memory_per_core == 0 ? cores : std::min(cores, memory / job.memory_per_core);
}

std::vector<int> even_shares(const Job& job) {
  std::vector<int> shares;
  for (int left = job.hosts - 1; left >= 0; --left) shares.push_back((job.cores + left) / job.hosts);
  return shares;
}

bool fits(const Job& job, const Hosts& hosts) { return place(job, hosts, "spread").has_value(); }

std::optional<Shares> place(const Job& job, const Hosts& hosts, const std::string& policy) {
  const bool spreads = policy == "spread";
  Shares shares =
      job.hosts > 0 || spreads ? place_in_order(job, hosts, by_free_cores(hosts, spreads)) : pack(job, hosts);
  if (std::reduce(shares.begin(), shares.end()) < job.cores) return std::nullopt;
  return shares;
}

}  // namespace joulesim::reference
