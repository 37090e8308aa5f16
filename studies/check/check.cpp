#include "studies/check/check.hpp"

#include <algorithm>
#include <filesystem>

#include "results/file_kinds.hpp"
#include "results/results_file.hpp"
#include "results/stored_run.hpp"
#include "studies/check/baseline_text.hpp"
#include "studies/run.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr const char* name_a_baseline = R"(Add baseline = "main.baseline" to [check], or give --baseline.)";

}  // namespace

Check::Check(std::string name, Scenario scenario, CheckConfig config, std::vector<std::string> traces)
    : name_(std::move(name)), config_(std::move(config)), sides_(config_.method, std::move(traces)) {
  if (config_.rules.empty())
    throw InputError(name_, "has no rules to check", R"(Add a table [check] with rules = ["energy_j <= +1%"].)");
  sides_.add(name_, std::move(scenario));
  if (config_.baseline) {
    add_baseline(*config_.baseline);
  } else if (const auto rule = std::ranges::find_if(config_.rules, &Rule::needs_baseline);
             rule != config_.rules.end()) {
    throw InputError(rule->where, "the rule " + quote(rule->text) + " needs a baseline", name_a_baseline);
  }
}

void Check::add_baseline(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error))
    throw InputError(path, "the baseline is missing", "Check the path, or write it with check --update.");
  if (!names_results(path) && is_baseline_text(path)) {
    from_text_ = read_baseline_text(path, sides_.method());
  } else if (names_results(path) || is_scenario(path)) {
    sides_.add({path, path});
  } else {
    throw InputError(path, "is no baseline", "Give a results file, a scenario, or a file that check --update wrote.");
  }
}

std::vector<std::string> Check::input_paths() const {
  std::vector<std::string> paths = sides_.input_paths();
  if (config_.baseline) paths.push_back(*config_.baseline);
  return paths;
}

CheckOutcome Check::run(const ParallelOptions& parallel) {
  const std::vector<Side> sides = sides_.run(parallel);
  CheckOutcome outcome{name_, config_.baseline.value_or(""), sides_.method(),
                       {},    sides.front().run.warnings,    sides.front().run.caveats};
  erase_trimmed_caveats(outcome.method.trim, outcome.caveats);
  std::error_code error;
  if (sides.size() > 1 && std::filesystem::equivalent(name_, outcome.baseline, error) &&
      sides.front().run.scenario == sides.back().run.scenario)
    outcome.warnings.emplace_back("The baseline is the scenario itself, unchanged, so no change can show.");
  const Samples* baseline = from_text_ ? &*from_text_ : nullptr;
  apply_rules(config_.rules, sides.front().samples, sides.size() > 1 ? &sides.back().samples : baseline, outcome);
  return outcome;
}

void update_baseline(const std::string& name, Scenario scenario, const CheckConfig& config, bool force,
                     const ParallelOptions& parallel) {
  if (!config.baseline) throw InputError(name, "has no baseline to write", name_a_baseline);
  const Destination destination{*config.baseline, force, "--baseline"};
  if (names_results(*config.baseline)) {
    const OutputFile file(destination, results_kind(), scenario.input_paths());
    return write_results(run_scenario(std::move(scenario), {}).result, file);
  }
  const OutputFile file(destination, {"baseline that --update wrote", {}, is_baseline_text}, scenario.input_paths());
  Sides sides(config.method, {});
  sides.add(name, std::move(scenario));
  file.write_text(to_baseline_text(sides.run(parallel).front().samples, sides.method(), config.rules));
}

}  // namespace joulesim
