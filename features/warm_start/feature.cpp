// A warm start: jobs that were running when the workload's window opened get their hosts first.
#include "scenario/feature.hpp"

#include "sim/gates/gate.hpp"

namespace joulesim {
namespace {

// Reserves the first scheduling pass for the jobs that were running when the window opened, whatever their priority.
class WarmStartGate final : public Gate {
 public:
  explicit WarmStartGate(const State& state) : state_(state) {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool watches_queue() const override { return true; }

  Verdict judge_job(JobId job) override {
    if (placed_ || state_.jobs[job].carried == WarmStartState::running) return Verdict::go();
    return Verdict::wait(Cause::priority, "the jobs that were already running go first");
  }

  void on_pass(QueueView& /*queue*/) override {
    if (!std::exchange(placed_, true)) control_->wake_at(state_.now, *this);
  }

 private:
  const State& state_;
  Control* control_ = nullptr;
  bool placed_ = false;
};

class WarmStartFeature final : public Feature {
 public:
  void install(const FeatureContext& /*run*/, Simulation& simulation) override {
    const State& state = simulation.state();
    if (state.jobs.all.front().carried == WarmStartState::running)
      simulation.add(std::make_unique<WarmStartGate>(state));
  }
};

const FeatureRegistration<WarmStartFeature> registration({
    .order = 30,
    .outputs = {.heading = "With a [warm start](what-ifs.md#a-warm-start)",
                .applies_to = [](const Result& r) { return r.summary.jobs_carried > 0; },
                .metrics = {{"jobs_carried", "Jobs carried in", MetricUnit::count, Prefer::neither,
                             [](const Result& r) { return r.summary.jobs_carried; },
                             "Those of `jobs` that came from before the window. Waits leave them out."}}},
});

}  // namespace
}  // namespace joulesim
