// No frequency management: what the job asks for, or else the pool's default.
#include <fmt/core.h>

#include <set>

#include "policies/registry.hpp"

namespace joulesim {
namespace {

class DefaultFrequency final : public FrequencyPolicy {
 public:
  explicit DefaultFrequency(const Setup& setup) : state_(setup.state) {
    std::set<Frequency> asked;
    for (const Request& request : state_.jobs.requests) asked.insert(request.frequency);
    asked.erase(Frequency{});
    for (const Pool& pool : state_.cluster.pools()) {
      const auto lacking = std::ranges::find_if(asked, [&](Frequency f) { return pool.level_at(f) == nullptr; });
      if (lacking == asked.end()) continue;
      setup.notes.warn(
          fmt::format("Jobs ask for frequencies that pool {} lacks: {} GHz, for one, becomes {} GHz there.", pool.name,
                      to_ghz(*lacking), to_ghz(pool.at_most(*lacking))));
    }
  }

  Frequency choose(JobId job, PoolId pool) override {
    const Frequency asked = state_.jobs.request(job).frequency;
    const Pool& hosts = state_.cluster.pool(pool);
    return asked == Frequency{} ? hosts.default_frequency : hosts.at_most(asked);
  }

 private:
  const State& state_;
};

const Registration<DefaultFrequency> registration(
    {.name = "default", .help = "The job's own `ghz` if it asks for one, or else the pool's `default_ghz`."});

}  // namespace
}  // namespace joulesim
