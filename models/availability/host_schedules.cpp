#include "models/availability/host_schedules.hpp"

#include <algorithm>
#include <bit>

namespace joulesim {
namespace {

// Keeps the three leading bits, so that requests of nearly the same size share their bounds.
Bytes rounded_down(Bytes memory) {
  const auto bytes = static_cast<std::uint64_t>(memory.value);
  const int dropped = std::max(0, static_cast<int>(std::bit_width(bytes)) - 3);
  return Bytes{static_cast<std::int64_t>(bytes >> dropped << dropped)};
}

}  // namespace

void HostSchedules::add(const RunningJob& run, Time end) {
  for (const AllocationChunk& chunk : run.allocation) {
    for (const HostId host : chunk.hosts) {
      std::vector<Release>& releases = hosts_[host].releases;
      if (end != never)
        releases.insert(std::ranges::upper_bound(releases, end, {}, &Release::time), {end, chunk.held, &chunk.held});
      note_change(host);
    }
  }
}

void HostSchedules::remove(const RunningJob& run, Time end) {
  for (const AllocationChunk& chunk : run.allocation) {
    for (const HostId host : chunk.hosts) {
      std::vector<Release>& releases = hosts_[host].releases;
      if (end != never) releases.erase(std::ranges::find(releases, &chunk.held, &Release::held));
      note_change(host);
    }
  }
}

void HostSchedules::note_change(HostId host) {
  hosts_[host].is_stale = true;
  first_ends_[host] = hosts_[host].releases.empty() ? never : hosts_[host].releases.front().time;
  changes_.push_back(host);
  if (changes_.size() < 2 * hosts_.size()) return;
  changes_.erase(changes_.begin(), changes_.begin() + std::ssize(hosts_));
  changes_dropped_ += hosts_.size();
}

void HostSchedules::reserve(const PlannedRun& run) {
  const auto order = [](const Hold& hold) { return std::pair(hold.time, hold.begins); };
  for (const AllocationChunk& chunk : run.hosts) {
    for (const HostId id : chunk.hosts) {
      Host& host = hosts_[id];
      for (const Hold& hold : {Hold{run.start, true, &chunk.held}, Hold{run.end(), false, &chunk.held}}) {
        if (hold.time != never) host.holds.insert(std::ranges::upper_bound(host.holds, order(hold), {}, order), hold);
      }
      host.is_stale = true;
    }
  }
}

void HostSchedules::release(const PlannedRun& run) {
  for (const AllocationChunk& chunk : run.hosts) {
    for (const HostId host : chunk.hosts) {
      std::erase_if(hosts_[host].holds, [&](const Hold& hold) { return hold.held == &chunk.held; });
      hosts_[host].is_stale = true;
    }
  }
}

void HostSchedules::rebuild(HostId id) {
  Host& host = hosts_[id];
  host.is_stale = host.is_overbooked = false;
  host.steps.clear();
  host.steps.reserve(1 + host.releases.size() + host.holds.size());
  host.steps.push_back({Time::min(), free_now_.free(id)});
  const auto free_from = [&](Time time) -> HostResources& {
    if (host.steps.back().from != time) host.steps.push_back({time, host.steps.back().free});
    return host.steps.back().free;
  };
  auto release = host.releases.begin();
  const auto release_until = [&](Time time) {
    for (; release != host.releases.end() && release->time <= time; ++release) {
      free_from(release->time) += cluster_.binds_jobs() ? *release->held : HostResources(release->counts);
    }
  };
  for (const Hold& hold : host.holds) {
    release_until(hold.time);
    HostResources& free = free_from(hold.time);
    host.is_overbooked = host.is_overbooked || (hold.begins && !free.holds(*hold.held));
    hold.begins ? free -= * hold.held : free += *hold.held;
  }
  release_until(never);
}

HostResources HostSchedules::room(HostId host, Time from, Time to) {
  const std::span<const Step> rest = steps_from(host, from);
  HostResources least = rest.front().free;
  if (!is_reserved(host)) return least;
  for (const Step& step : rest.subspan(1)) {
    if (step.from >= to) break;
    least.lower_to(step.free);
  }
  return least;
}

Time HostSchedules::first_release_of(HostId host, Resources share, bool whole_host) const {
  if (whole_host) share.cores = cluster_.capacity(cluster_.pool_of(host)).cores;
  Resources free = free_now_.free(host).counts();
  if (free.hold(share)) return Time::min();
  for (const Release& release : hosts_[host].releases) {
    free = free + release.counts;
    if (free.hold(share)) return release.time;
  }
  return never;
}

const IdVector<HostId, Time>& HostSchedules::not_before(const Demand& demand) {
  constexpr std::size_t most_times_kept = 8'000'000;
  // A GPU that jobs share becomes whole when the last of them ends, which the counts do not show.
  Resources share = demand.counted(demand.smallest_share(), PoolId{});
  share = {demand.exclusive ? 0 : share.cores, cluster_.binds_jobs() ? 0 : share.gpus,
           rounded_down(demand.smallest_memory())};
  const BoundsKey key{share.cores, share.gpus, share.memory.value, demand.allowed};
  if (bounds_.size() * hosts_.size() > most_times_kept && !bounds_.contains(key)) bounds_.clear();
  Bounds& bounds = bounds_[key];
  const auto update = [&](HostId host) {
    bounds.times[host] = demand.may_use(host) ? first_release_of(host, share, demand.exclusive) : never;
  };
  const std::uint64_t changes = changes_dropped_ + changes_.size();
  if (bounds.times.empty() || changes - bounds.changes_seen > hosts_.size()) {
    bounds.times.resize(hosts_.size());
    for (const HostId host : hosts_.ids()) update(host);
  } else {
    for (const HostId host : std::span(changes_).last(changes - bounds.changes_seen)) update(host);
  }
  bounds.changes_seen = changes;
  return bounds.times;
}

}  // namespace joulesim
