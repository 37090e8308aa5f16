// A frequency policy: wide jobs run slower, and the others at the default. To try it, from this folder:
//   cmake -B build && cmake --build build
//   joulesim run ../lsf.toml --plugin build/slow_if_wide.so --set frequency.policy=slow_if_wide --set frequency.ghz=2
#include <policies/plugin.hpp>

namespace joulesim {
namespace {

class SlowIfWide final : public FrequencyPolicy {
 public:
  // The parameters are checked by now. The state is the live cluster, to read only.
  explicit SlowIfWide(const Setup& setup)
      : state_(setup.state), cores_(setup.number("cores")), slow_(setup["ghz"].as_ghz()) {}

  Frequency choose(JobId job, PoolId id) override {
    const Pool& pool = state_.cluster.pool(id);
    return state_.jobs.request(job).cores >= cores_ ? pool.at_most(slow_) : pool.default_frequency;
  }

 private:
  const State& state_;
  double cores_;
  Frequency slow_;
};

// This makes it known, to `joulesim policies` and `sweep` too.
const Registration<SlowIfWide> registration({
    .name = "slow_if_wide",
    .help = "Wide jobs run at a lower frequency.",
    .parameters = {{.name = "cores", .type = ParameterType::count(1), .fallback = 32, .help = "Wide, from so many."},
                   {.name = "ghz", .type = ParameterType::ghz(), .required = true, .help = "What they run at."}},
});

}  // namespace
}  // namespace joulesim
