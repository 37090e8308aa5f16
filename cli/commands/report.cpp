// `joulesim report`
#include "results/report/report.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/study_options.hpp"
#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "results/output_file.hpp"
#include "studies/compare/compare.hpp"

namespace joulesim::cli {
namespace {

class ReportCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "report",
        .purpose = "Write one HTML file with the finding, figures and charts of one run or several",
        .arguments = study_.added_to(
            {{"RESULTS", &inputs_, "Results files, or scenarios to run"},
             {"-o,--output", &output_, "The page (default: the first input's name with .html)", "FILE"},
             {"--with", &variants_, "One more run: the first, with this key changed; may be repeated", "KEY=VALUE"}}),
        .examples = {"joulesim report before.h5 after.h5 -o report.html",
                     "joulesim report site.toml --with sleep.policy=idle_timeout --replicas 20"}};
  }

  Exit execute() override {
    const std::string path =
        output_.value_or(std::filesystem::path(inputs_.front()).filename().replace_extension(".html"));
    write(path);
    fmt::print("{}\n", printable(path));
    return Exit::success;
  }

 private:
  void write(const std::string& path) const {
    ProgressBar bar;
    const Effort effort = study_.effort(bar);
    Sides sides(study_.method(), study_.traces());
    if (sides.method().replicas > 0 && inputs_.size() + variants_.size() < 2)
      throw InputError("--replicas", "needs two runs to compare", "Name another, or add --with KEY=VALUE.");
    study_.add_sides(inputs_, variants_, sides);
    const OutputFile file(path, sides.input_paths(),
                          OutputFile::text("report", "-o", std::string(report_opening), {".html", ".htm"}));
    const Comparison comparison = compare(sides, effort);
    bar.show("Writing");
    file.write_text(report_page(comparison));
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> variants_;
  std::optional<std::string> output_;
  StudyOptions study_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace joulesim::cli
