// `joulesim export`
#include "results/export/export.hpp"

#include <unistd.h>

#include <filesystem>

#include "cli/command.hpp"
#include "models/text/error.hpp"
#include "models/text/setting.hpp"
#include "models/text/strings.hpp"
#include "results/output_file.hpp"
#include "results/stored/open.hpp"

namespace joulesim::cli {
namespace {

// A terminal would obey the control characters in a name.
void write_to_terminal(std::string_view text) {
  while (!text.empty()) std::puts(printable(take_until(text, "\n")).c_str());
}

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "export",
        .purpose = "Write a table of a results file as CSV or JSON Lines, or its schedule as SWF or for evalys",
        .arguments = {{"RESULTS", &input_, "A results file"},
                      {"--table", &table_, "jobs (default), summary, series, hosts, users, or any other", "NAME"},
                      {"--format", &format_, "csv, jsonl, swf or batsim (default: by the name of -o, or csv)",
                       "FORMAT"},
                      {"-o,--output", &output_, "The file (default: standard output)", "FILE"}},
        .examples = {"joulesim export site.h5 --table series -o power.csv", "joulesim export site.h5 -o schedule.swf",
                     "joulesim export site.h5 --format batsim -o jobs.csv"}};
  }

  Exit execute() override {
    const ExportFormat format = chosen_format();
    if (format > ExportFormat::jsonl && table_.value_or("jobs") != "jobs")
      throw InputError("--table", "is only for csv and jsonl", "Leave it out, or choose one of those.");
    std::vector<std::string> inputs{input_.value_or("")};
    with_results_file(inputs.front(), [&](const hdf5::Reader& file) {
      if (!table_ && format <= ExportFormat::jsonl && file.has("runs")) table_ = "runs";
      for (InputRecord& input : read_inputs(file)) inputs.push_back(std::move(input.path));
    });
    if (output_.value_or("-") == "-") {
      write(format, stdout);
    } else {
      OutputFile(output_.value_or(""), inputs,
                 OutputFile::text("export", "-o", "", {".csv", ".jsonl", ".ndjson", ".json", ".swf"}))
          .write_stream([&](std::FILE* file) { write(format, file); });
    }
    return Exit::success;
  }

 private:
  [[nodiscard]] ExportFormat chosen_format() const {
    if (format_)
      return Setting().set("--format", {*format_, {}}).as_enum<ExportFormat>({"csv", "jsonl", "swf", "batsim"});
    const std::string extension = to_lower(std::filesystem::path(output_.value_or("")).extension().string());
    if (extension == ".swf") return ExportFormat::swf;
    return extension == ".jsonl" || extension == ".ndjson" || extension == ".json" ? ExportFormat::jsonl
                                                                                   : ExportFormat::csv;
  }

  void write(ExportFormat format, std::FILE* file) const {
    TextSink sink = [file](std::string_view text) { std::fwrite(text.data(), 1, text.size(), file); };
    if (file == stdout && isatty(STDOUT_FILENO) != 0) sink = write_to_terminal;
    const std::string path = input_.value_or("");
    if (format == ExportFormat::swf) return export_swf(path, sink);
    if (format == ExportFormat::batsim) return export_batsim(path, sink);
    const std::string table = table_.value_or("jobs");
    export_table(path, table.substr(table.starts_with('/') ? 1 : 0), format, sink);
  }

  std::optional<std::string> input_, table_, format_, output_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace joulesim::cli
