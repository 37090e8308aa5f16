// `joulesim run`
#include "studies/run.hpp"

#include <filesystem>

#include "cli/command.hpp"
#include "cli/views/json.hpp"
#include "cli/views/run_summary.hpp"
#include "cli/views/terminal.hpp"
#include "results/file_kinds.hpp"
#include "results/results_file.hpp"

namespace joulesim::cli {
namespace {

// "logs/kth.swf.gz" becomes "kth.h5".
std::string default_output(const Scenario& scenario) {
  std::filesystem::path name = std::filesystem::path(scenario.input_paths().front()).filename();
  if (name == "-") return "stdin.h5";
  for (const char* compressed : {".gz", ".bz2", ".xz", ".zst"}) {
    if (name.extension() == compressed) name.replace_extension();
  }
  return name.replace_extension(".h5");
}

void print_as_json(const RunOutcome& outcome) {
  const Notes& notes = outcome.result.notes;
  print_notes("take care", notes.caveats);
  print_notes("assumed", notes.assumptions);
  if (notes.watts_assumed) print_notes("take care", {{"The watts are assumed, so energy may be off severalfold."}});
  if (outcome.audit) print_notes("audit", {{describe_audit(*outcome.audit)}});
  Json json;
  for (const Metric& metric : metrics_of(outcome.result)) {
    std::visit([&](auto value) { json[std::string(metric.name)] = value; }, metric.value);
  }
  print_json(json);
}

class RunCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "run",
            .purpose = "Simulate a scenario or a bare trace, print the summary and write HDF5",
            .arguments = {{"INPUT", &inputs_, "A scenario, or traces: files, globs, or - for standard input"},
                          {"--set", &overrides_, "Override a key of the scenario; may be repeated", "KEY=VALUE"},
                          {"-o,--output", &output_, "The results file (default: the input's name with .h5)", "FILE"},
                          force_argument(force_),
                          {"--json", &json_, "Print the summary as JSON"},
                          {"--audit", &options_.audit, "Check the energy against SimGrid's host_energy plugin"},
                          {"--strict", &options_.strict, "Stop at a damaged record instead of skipping it"}},
            .examples = {"joulesim run accounting.gz", "joulesim run site.toml --set backfill.policy=none -o none.h5"}};
  }

  Exit execute() override {
    Scenario scenario = load_scenario(inputs_, overrides_);
    const OutputFile file({output_.value_or(default_output(scenario)), force_}, results_kind(), scenario.input_paths());
    const std::string policies = describe_policies(scenario.policies);
    const RunOutcome outcome = run_and_write(std::move(scenario), file);
    print_notes("warning", outcome.result.notes.warnings);
    if (json_) {
      print_as_json(outcome);
    } else {
      print_run_summary(outcome, policies, file.path());
    }
    return outcome.audit && outcome.audit->failed() ? Exit::check_failed : Exit::success;
  }

 private:
  [[nodiscard]] RunOutcome run_and_write(Scenario scenario, const OutputFile& file) const {
    ProgressBar bar;
    bar.show("Reading");
    RunOptions options = options_;
    options.on_progress = [&](double share) { bar.show("Simulating", share); };
    RunOutcome outcome = run_scenario(std::move(scenario), options);
    bar.show("Writing");
    write_results(outcome.result, file);
    save_tags(outcome);
    return outcome;
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> overrides_;
  std::optional<std::string> output_;
  bool force_ = false;
  bool json_ = false;
  RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace joulesim::cli
