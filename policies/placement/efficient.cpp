// The free hosts on which a job's work takes the fewest joules.
#include <algorithm>
#include <optional>
#include <vector>

#include "models/energy/application.hpp"
#include "policies/placement/pack.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

// A job runs at the pace of its slowest host. So each pool in turn is taken as the slowest allowed, and the pools
// that are at least as fast are filled in order of their watts for one core.
class Efficient final : public Placement {
 public:
  explicit Efficient(const Setup& setup) : state_(setup.state), idle_counts_(setup["idle_power"].as_boolean()) {}

  void place(JobId /*job*/, Selection& selection) override {
    rank_pools(selection);
    std::optional<double> best_pace;
    Watts best_cost;
    for (const Candidate& slowest : ranked_) {
      fill(selection, slowest.stretch);
      if (!selection.complete()) continue;
      if (const Watts joules_a_second = cost(selection); !best_pace || joules_a_second < best_cost) {
        best_pace = slowest.stretch;
        best_cost = joules_a_second;
      }
    }
    if (best_pace) fill(selection, *best_pace);
  }

 private:
  struct Candidate {
    PoolId pool;
    Watts per_core;
    double stretch;
  };

  [[nodiscard]] Watts power_on_each_host(const Slice& slice) const {
    const Pool& pool = state_.cluster.pool(slice.pool);
    return dynamic_power(pool, slice, typical_.full_load(pool, slice.level, typical_.activity), slice.use.gpus_held) +
           (idle_counts_ ? idle_power(pool, slice.held.cores, slice.use.gpus_held) : Watts{});
  }

  [[nodiscard]] double stretch(PoolId pool, const Level& level) const {
    return typical_.stretch(state_.cluster.pool(pool), level.frequency);
  }

  void rank_pools(const Selection& selection) {
    const Demand& demand = selection.demand();
    ranked_.clear();
    for (const PoolId pool : state_.cluster.pools().ids()) {
      const std::int32_t share = demand.largest_share(pool);
      if (share == 0) continue;
      Slice sample = demand.slice(share, state_.cluster.capacity(pool), pool);
      sample.level = selection.level(pool);
      ranked_.push_back({pool, power_on_each_host(sample) / share, stretch(pool, sample.level)});
    }
    std::ranges::stable_sort(ranked_, {}, &Candidate::per_core);
  }

  void fill(Selection& selection, double most_stretch) const {
    selection.clear();
    for (const Candidate& candidate : ranked_) {
      if (selection.complete()) return;
      if (candidate.stretch <= most_stretch) pack(state_, state_.cluster.hosts(candidate.pool), selection);
    }
  }

  // Joules for each second of recorded run time.
  [[nodiscard]] Watts cost(const Selection& selection) const {
    Watts power;
    double slowest = 0;
    for (const Slice& slice : selection.allocation()) {
      power += power_on_each_host(slice) * slice.hosts.size();
      slowest = std::max(slowest, stretch(slice.pool, slice.level));
    }
    return power * slowest;
  }

  const State& state_;
  bool idle_counts_;
  Application typical_;  // A scheduler does not know how the job really responds.
  std::vector<Candidate> ranked_;
};

const Registration<Efficient> efficient({
    .name = "efficient",
    .help = "The free hosts on which the job's work takes the fewest joules, packed within each pool.",
    .parameters = {{.name = "idle_power",
                    .type = ParameterType::boolean(),
                    .fallback = true,
                    .help = "Count the idle power of what the job holds. false counts only what the job adds."}},
});

}  // namespace
}  // namespace joulesim
