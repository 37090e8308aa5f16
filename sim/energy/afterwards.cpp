#include "sim/energy/afterwards.hpp"

#include <algorithm>
#include <utility>

namespace joulesim {
namespace {

using Mode = HostState::Mode;

constexpr std::size_t most_rows = 24;

class Hosts {
 public:
  explicit Hosts(const Cluster& cluster) {
    for (const HostId host : cluster.hosts()) {
      hosts_.add({cluster.pool(cluster.pool_of(host)).resting_power()});
      idle_ += hosts_.back().power.value;
    }
  }

  void apply(const HostStateRecord& change) {
    for (const HostId id : change.hosts) {
      const Host before = std::exchange(hosts_[id], {change.power, change.mode});
      sum_for(before.mode) -= before.power.value;
      sum_for(change.mode) += change.power.value;
    }
  }

  [[nodiscard]] RestRecord record(Duration after) const {
    return {after, watts(idle_), watts(sleep_), watts(transition_)};
  }

 private:
  struct Host {
    Watts power;
    Mode mode = Mode::open;
  };

  static Watts watts(long double sum) { return Watts{sum < 1e-6L ? 0 : static_cast<double>(sum)}; }

  long double& sum_for(Mode mode) {
    if (mode == Mode::asleep) return sleep_;
    return mode == Mode::transition ? transition_ : idle_;
  }

  IdVector<HostId, Host> hosts_;
  long double idle_ = 0;
  long double sleep_ = 0;
  long double transition_ = 0;
};

RestRecord mean_between(std::span<const RestRecord> rows, Duration from, Duration to) {
  RestRecord mean{from};
  for (std::size_t at = 0; at + 1 < rows.size(); ++at) {
    const Duration overlap = std::min(to, rows[at + 1].after) - std::max(from, rows[at].after);
    const double share = std::max(0.0, to_seconds(overlap)) / to_seconds(to - from);
    mean.idle += rows[at].idle * share;
    mean.sleep += rows[at].sleep * share;
    mean.transition += rows[at].transition * share;
  }
  return mean;
}

// Means over spans that double in length.
std::vector<RestRecord> thinned(std::span<const RestRecord> rows) {
  std::vector<RestRecord> means;
  for (Duration from{}, to = std::chrono::seconds{30}; from < rows.back().after; from = std::exchange(to, to * 2))
    means.push_back(mean_between(rows, from, std::min(to, rows.back().after)));
  means.push_back(rows.back());
  return means;
}

}  // namespace

void price_afterwards(const Grid& grid, Records& records) {
  const auto varies = [](const std::optional<StepSeries>& series) { return series && !series->is_constant(); };
  if (!varies(grid.price) && !varies(grid.carbon)) return;
  const Time end = std::min(grid.price ? grid.price->end() : never, grid.carbon ? grid.carbon->end() : never);
  const Duration covered = std::min(end, records.last_end + one_year) - records.last_end;
  std::vector<RestRecord>& rows = records.afterwards;
  for (Duration after{}; after < covered;) {
    after = std::min(
        covered, std::max<Duration>(std::chrono::minutes{15}, std::chrono::ceil<std::chrono::minutes>(after * 5 / 4)));
    const auto later = std::ranges::upper_bound(rows, after, {}, &RestRecord::after);
    if (RestRecord row = *std::prev(later); std::exchange(row.after, after) != after) rows.insert(later, row);
  }
  for (std::size_t at = 0; at + 1 < rows.size() && rows[at + 1].after <= covered; ++at) {
    const auto rate = [&](const StepSeries& series) {
      const Time from = records.last_end + rows[at].after;
      const Time to = records.last_end + rows[at + 1].after;
      return grid.pue * series.integral(from, to) / to_seconds(to - from) / (1000 * joules_in_a_kwh);
    };
    rows[at].cost = grid.price ? rate(*grid.price) : 0;
    rows[at].carbon_kg = grid.carbon ? rate(*grid.carbon) : 0;
  }
}

void note_afterwards(const Cluster& cluster, std::span<const HostStateRecord> later, Records& records) {
  Hosts hosts(cluster);
  std::vector<RestRecord>& rows = records.afterwards = {};
  Duration after{};
  for (const std::span changes : {std::span<const HostStateRecord>(records.host_states), later}) {
    for (const HostStateRecord& change : changes) {
      if (const Duration own = change.time - records.last_end; own > after)
        rows.push_back(hosts.record(std::exchange(after, own)));
      hosts.apply(change);
    }
  }
  rows.push_back(hosts.record(after));
  if (rows.size() > most_rows) rows = thinned(rows);
  std::erase_if(records.host_states, [&](const HostStateRecord& row) { return row.time > records.last_end; });
}

}  // namespace joulesim
