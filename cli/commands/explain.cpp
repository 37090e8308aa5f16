// `joulesim explain`
#include "cli/replay_options.hpp"
#include "cli/views/explanation.hpp"
#include "cli/views/terminal.hpp"

namespace joulesim::cli {
namespace {

class ExplainCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "explain",
            .purpose = "Show why a job waited, where it ran, and why at that frequency",
            .arguments = replay_.added_to(
                {{"JOB", &job_, "ID, ID.TASK, or row:N for a row of /jobs"}, {"--json", &json_, "Print JSON"}},
                "the job's end"),
            .examples = {"joulesim explain 4711 --from site.h5", "joulesim explain 4711.3 --from site.toml --json"}};
  }

  Exit execute() override {
    const Explanation explanation = explain_job(job_.value_or(""), replay_.request());
    print_notes("warning", explanation.warnings);
    (json_ ? print_explanation_as_json : print_explanation)(explanation);
    return Exit::success;
  }

 private:
  std::optional<std::string> job_;
  bool json_ = false;
  ReplayOptions replay_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace joulesim::cli
