// Runs one scenario with different keys changed, and reads a trace once for all that read it alike.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/sweep/sweep.hpp"
#include "studies/experiment.hpp"

namespace joulesim {

struct Variant {
  std::vector<std::string> assignments;  // Each "KEY=VALUE".
  std::size_t replica = 0;
};

class Variants {
 public:
  // Throws InputError if no point of the axes makes a scenario, as with an unknown key. It reads no trace.
  Variants(ScenarioText text, const std::vector<Axis>& axes, const Method& method);

  // With its seed.
  [[nodiscard]] const Method& method() const { return method_; }
  // That of the scenario as it was written.
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  // For a variant that is to run, though it is no point of the axes.
  void add_inputs_of(const std::vector<std::string>& assignments);
  // Every file that some point reads.
  [[nodiscard]] std::vector<std::string> input_paths() const;
  // The name of one whose code is in no input, if any. No other sweep has the identity of one with such a policy.
  [[nodiscard]] const std::string& unrecorded_policy() const { return unrecorded_policy_; }
  // One with no runs yet, whose identity also covers `more`.
  [[nodiscard]] Sweep blank_sweep(std::vector<Axis> axes, std::string measures, const std::string& more) const;

  struct Hooks {
    std::function<std::string(std::size_t, const Result&)> in_worker;
    std::function<void(std::size_t, std::string)> on_done;
    std::function<void(std::size_t, const std::exception&)> on_failure;
  };

  // Each hook hears the variant's place. A trace that all points need and that cannot be read is thrown.
  void run(std::span<const Variant> variants, std::size_t workers, const Hooks& hooks);
  // Some keys can only be checked against the jobs and hosts. This throws the first error if none of them can begin.
  void require_any_to_begin(std::span<const Variant> variants);

 private:
  [[nodiscard]] Scenario scenario_with(const std::vector<std::string>& assignments) const;
  [[nodiscard]] Point first_valid_point(const std::vector<Axis>& axes) const;
  void find_inputs(const std::vector<Axis>& axes, const Point& valid);
  // Equal for those that read the same jobs.
  [[nodiscard]] std::string reading_of(const Variant& variant) const;
  // Takes out of `places`, and reports, those that keep it from being read.
  void load(std::span<const Variant> variants, std::vector<std::size_t>& places, const Hooks& hooks);
  // In a worker, which uses up its copy of the trace.
  Result simulate(const Variant& variant);

  ScenarioText text_;
  Method method_;
  std::uint64_t seed_ = 1;
  bool reads_alike_ = true;
  std::vector<InputRecord> inputs_;  // Without the scenario.
  std::string unrecorded_policy_;
  std::string loaded_for_;
  std::optional<LoadedScenario> loaded_;
};

}  // namespace joulesim
