// `joulesim check`
#include "studies/check/check.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "cli/study_options.hpp"
#include "cli/views/json.hpp"
#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "results/check/for_ci.hpp"
#include "results/output_file.hpp"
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
              {"warnings", outcome.warnings}});
}

class CheckCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "check",
            .purpose = "Run a scenario, and exit with 1 if it breaks a rule of its [check] table",
            .arguments =
                study_.added_to({{"SCENARIO", &input_, "The scenario"},
                                 {"--baseline", &baseline_, "In place of check.baseline", "FILE"},
                                 {"--rule", &rules_, "One more rule; may be repeated", "RULE"},
                                 {"--update", &update_, "Write the baseline, and check nothing"},
                                 {"--junit", &junit_, "Also write JUnit XML", "FILE"},
                                 {"--markdown", &markdown_, "Also write Markdown, as for $GITHUB_STEP_SUMMARY", "FILE"},
                                 {"--json", &json_, "Print JSON"}}),
            .examples = {"joulesim check site.toml --junit check.xml", "joulesim check site.toml --update",
                         "joulesim check site.toml --baseline main.h5 --rule 'wait_p95_s <= +5% for user ada'"}};
  }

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
    (json_ ? print_outcome_as_json : print_outcome)(outcome);
    return outcome.passed() ? Exit::success : Exit::check_failed;
  }

 private:
  [[nodiscard]] Exit update(const std::string& name, Scenario scenario, const CheckPlan& plan) const {
    if (junit_ || markdown_ || json_)
      throw InputError("--update", "checks nothing, so it cannot go with --junit, --markdown or --json",
                       "Run the two in turn.");
    {
      ProgressBar bar;
      update_baseline(name, std::move(scenario), plan, study_.effort(bar));
    }
    fmt::print("Wrote {}\n", printable(plan.baseline.value_or("")));
    return Exit::success;
  }

  CheckOutcome run_and_write(Check& check) const {
    std::vector<std::string> taken = check.input_paths();
    std::optional<OutputFile> junit;
    std::optional<OutputFile> markdown;
    if (junit_) {
      junit.emplace(*junit_, taken, OutputFile::text("JUnit file", "--junit", std::string(junit_opening), {".xml"}));
      taken.push_back(*junit_);
    }
    if (markdown_) markdown.emplace(*markdown_, taken, markdown_kind());
    ProgressBar bar;
    CheckOutcome outcome = check.run(study_.effort(bar));
    if (junit) junit->write_text(to_junit(outcome));
    if (markdown) markdown->write_text(step_summary_so_far() + to_markdown(outcome));
    return outcome;
  }

  // GitHub's summary of a step is added to, and not replaced.
  [[nodiscard]] bool writes_step_summary() const {
    const char* summary = std::getenv("GITHUB_STEP_SUMMARY");  // NOLINT(concurrency-mt-unsafe)
    return summary != nullptr && markdown_ == summary;
  }

  [[nodiscard]] OutputFile::Kind markdown_kind() const {
    OutputFile::Kind kind = OutputFile::text("Markdown file", "--markdown", std::string(markdown_opening), {".md"});
    if (writes_step_summary()) kind.may_replace = [](const std::string&) { return true; };
    return kind;
  }

  [[nodiscard]] std::string step_summary_so_far() const {
    if (!writes_step_summary()) return "";
    std::ifstream file(markdown_.value_or(""), std::ios::binary);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    return text.empty() ? text : text + "\n";
  }

  std::optional<std::string> input_, baseline_, junit_, markdown_;
  std::vector<std::string> rules_;
  bool update_ = false;
  bool json_ = false;
  StudyOptions study_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace joulesim::cli
