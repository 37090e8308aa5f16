// `joulesim check`
#include "studies/check/check.hpp"

#include <fmt/core.h>

#include "cli/ci_files.hpp"
#include "cli/study_options.hpp"
#include "cli/views/json.hpp"
#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "results/stored_run.hpp"

namespace joulesim::cli {
namespace {

void print_outcome(const CheckOutcome& outcome) {
  for (const Ruling& ruling : outcome.rulings) {
    print_row(
        ruling.status == Ruling::Status::broken ? "BROKEN" : to_text(ruling.status),
        fmt::format("{}{}: {}", printable(ruling.rule.text), ruling.rule.implied ? " (implied)" : "", ruling.figures));
  }
  fmt::print("{}\n", outcome.conclusion());
}

void print_outcome_as_json(const CheckOutcome& outcome) {
  Json rules = Json::array();
  for (const Ruling& ruling : outcome.rulings) {
    rules.push_back({{"rule", ruling.rule.text},
                     {"status", to_text(ruling.status)},
                     {"implied", ruling.rule.implied},
                     {"value", ruling.value},
                     {"baseline", ruling.baseline},
                     {"limit", ruling.limit},
                     {"low", ruling.limit + ruling.excess.low},
                     {"high", ruling.limit + ruling.excess.high},
                     {"figures", ruling.figures}});
  }
  print_json({{"passed", outcome.passed()},
              {"replicas", outcome.method.replicas},
              {"rules", rules},
              {"warnings", outcome.warnings},
              {"caveats", outcome.caveats}});
}

class CheckCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "check",
            .purpose = "Run a scenario, and exit with 1 if it breaks a rule of its [check] table",
            .arguments = study_.added_to(
                {{"SCENARIO", &input_, "The scenario"},
                 {"--baseline", &baseline_, "In place of check.baseline", "FILE"},
                 {"--rule", &rules_, "One more rule; may be repeated", "RULE"},
                 {"--update", &update_, "Write the baseline, and check nothing"},
                 {"--junit", &files_.junit_path, "Also write JUnit XML", "FILE"},
                 {"--markdown", &files_.markdown_path, "Also write Markdown, as for $GITHUB_STEP_SUMMARY", "FILE"},
                 force_argument(force_),
                 {"--json", &json_, "Print JSON"}}),
            .examples = {"joulesim check site.toml --junit check.xml", "joulesim check site.toml --update",
                         "joulesim check site.toml --baseline main.h5 --rule 'wait_p95_s <= +5% for user ada'"}};
  }

  void begin() override { files_.withdraw_earlier_outcome(input_.value_or("")); }

  Exit execute() override {
    const std::string name = input_.value_or("");
    if (names_results(name))
      throw InputError(name, "is a results file", "Give the scenario, and name the results with --baseline.");
    Scenario scenario = load_scenario({name}, study_.overrides());
    CheckPlan plan = scenario.check;
    plan.method = study_.method(plan.method);
    if (baseline_) plan.baseline = baseline_;
    for (const std::string& rule : rules_) plan.rules.push_back(parse_rule({rule, {"--rule"}}));
    if (update_) return update(name, std::move(scenario), plan);
    Check check(name, std::move(scenario), std::move(plan), study_.traces());
    const CheckOutcome outcome = run_and_write(check);
    print_notes("warning", outcome.warnings);
    print_notes("take care", outcome.caveats);
    (json_ ? print_outcome_as_json : print_outcome)(outcome);
    return outcome.passed() ? Exit::success : Exit::check_failed;
  }

  void on_error(const char* message) override { files_.write_error(input_.value_or(""), message); }

 private:
  [[nodiscard]] Exit update(const std::string& name, Scenario scenario, const CheckPlan& plan) const {
    if (files_.junit_path || files_.markdown_path || json_)
      throw InputError("--update", "checks nothing, so it cannot go with --junit, --markdown or --json",
                       "Run the two in turn.");
    {
      ProgressBar bar;
      update_baseline(name, std::move(scenario), plan, force_, study_.effort(bar));
    }
    fmt::print("Wrote {}\n", printable(plan.baseline.value_or("")));
    return Exit::success;
  }

  CheckOutcome run_and_write(Check& check) {
    files_.claim(check.input_paths(), force_);
    ProgressBar bar;
    CheckOutcome outcome = check.run(study_.effort(bar));
    files_.write(outcome);
    return outcome;
  }

  std::optional<std::string> input_, baseline_;
  CiFiles files_;
  std::vector<std::string> rules_;
  bool update_ = false;
  bool force_ = false;
  bool json_ = false;
  StudyOptions study_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace joulesim::cli
