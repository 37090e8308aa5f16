// `joulesim compare`
#include "studies/compare/compare.hpp"

#include "cli/study_options.hpp"
#include "cli/views/comparison.hpp"
#include "cli/views/fidelity.hpp"
#include "models/text/error.hpp"

namespace joulesim::cli {
namespace {

class CompareCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "compare",
        .purpose = "Set runs against the first: what changed, for whom, and whether it is more than noise",
        .arguments = study_.added_to(
            {{"RUN", &inputs_, "Results files, scenarios or bare traces"},
             {"--with", &variants_, "One more side: the first, with this key changed; may be repeated", "KEY=VALUE"},
             {"--recorded", &recorded_, "Set each run beside what really happened, and hint at what its model lacks"},
             {"--json", &json_, "Print JSON"}}),
        .examples = {"joulesim compare site.toml --with backfill.policy=none --replicas 20",
                     "joulesim compare before.h5 after.h5", "joulesim compare --recorded site.toml"}};
  }

  Exit execute() override {
    if (recorded_) return compare_with_record();
    if (inputs_.size() + variants_.size() < 2)
      throw InputError("", "there is only one run to compare", "Name another, or add --with KEY=VALUE or --recorded.");
    const Comparison comparison = run();
    (json_ ? print_comparison_as_json : print_comparison)(comparison);
    return Exit::success;
  }

 private:
  [[nodiscard]] Exit compare_with_record() const {
    Sides sides(study_.method(), study_.traces());
    if (sides.method().replicas > 0)
      throw InputError("--replicas", "cannot go with --recorded, since the record has none", "Leave it out.");
    study_.add_sides(inputs_, variants_, sides);
    const std::vector<Side> runs = [&] {
      ProgressBar bar;
      return sides.run(study_.effort(bar));
    }();
    (json_ ? print_fidelity_as_json : print_fidelity)(runs, sides.method().trim);
    return Exit::success;
  }

  [[nodiscard]] Comparison run() const {
    ProgressBar bar;
    const Effort effort = study_.effort(bar);
    Sides sides(study_.method(), study_.traces());
    study_.add_sides(inputs_, variants_, sides);
    return compare(sides, effort);
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> variants_;
  bool recorded_ = false;
  bool json_ = false;
  StudyOptions study_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace joulesim::cli
