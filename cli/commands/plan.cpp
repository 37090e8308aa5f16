#include "studies/plan/plan.hpp"

#include "cli/study_options.hpp"
#include "cli/views/sweep.hpp"
#include "results/sweep/point_table.hpp"
#include "studies/sweep/axes.hpp"
#include "text/error.hpp"
#include "text/format.hpp"

namespace joulesim::cli {
namespace {

class PlanCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "plan",
        .purpose = "Search for the values of some keys that meet your requirements at the least cost",
        .arguments = study_.added_to(
            {{"SCENARIO", &inputs_, "A scenario, or traces"},
             {"--vary", &varied_, "A key and its values, as in hosts.cpu.count=16..512; may be repeated", "KEY=VALUES"},
             {"--require", &rules_, "A rule, as in 'wait_p95_s <= 4h'; may be repeated", "RULE"},
             {"--minimize", &minimize_, "A varied key, or a metric (default: the one varied key)", "NAME"},
             {"--maximize", &maximize_, "The same, where more is better", "NAME"},
             {"--pareto", &request_.measures,
              "The two metrics of the Pareto front (default: the objective and a rule's)", "A,B"},
             {"-o,--output", &output_, "Also write the runs, as sweep does", "FILE"},
             force_argument(force_),
             {"--json", &json_, "Print JSON"}},
            false),
        .examples = {"joulesim plan site.toml --vary hosts.cpu.count=16..512 --require 'wait_p95_s <= 4h' --minimize "
                     "hosts.cpu.count",
                     "joulesim plan site.toml --vary workload.load=1..2:0.05 --require 'wait_p95_s <= 4h' --maximize "
                     "workload.load"}};
  }

  Exit execute() override {
    add_axes(varied_, request_.axes);
    for (const std::string& rule : rules_) request_.rules.push_back(parse_rule({rule, {"--require"}}));
    request_.objective = objective();
    if (output_) request_.output = {*output_, force_};
    request_.method = study_.method();
    const CapacityPlan plan = search();
    print_notes("warning", plan.notes.warnings);
    print_notes("warning", describe_failures(plan.sweep));
    (json_ ? print_plan_as_json : print_plan)(plan);
    return plan.best ? Exit::success : Exit::check_failed;
  }

 private:
  [[nodiscard]] std::string objective() const {
    if (minimize_ && maximize_)
      throw InputError("--maximize", "cannot go with --minimize", "Make one of the two a --require.");
    if (maximize_) return "max:" + *maximize_;
    if (!minimize_ && request_.axes.size() > 1)
      throw InputError("", "there is nothing to minimize", "Add --minimize, with a key or a metric.");
    return "min:" + minimize_.value_or(request_.axes.empty() ? "" : request_.axes.front().key);
  }

  CapacityPlan search() {
    ProgressBar bar;
    request_.workers = study_.parallel(bar).workers;
    request_.on_progress = [&](std::size_t runs) {
      bar.show("Searching: " + format_count(static_cast<std::int64_t>(runs), "run"));
    };
    return make_plan(read_scenario_text(inputs_, study_.overrides()), std::move(request_));
  }

  std::vector<std::string> inputs_, varied_, rules_;
  std::optional<std::string> minimize_, maximize_, output_;
  PlanRequest request_;
  bool force_ = false;
  bool json_ = false;
  StudyOptions study_;
};

}  // namespace

std::unique_ptr<Command> make_plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace joulesim::cli
