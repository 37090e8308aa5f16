#include "studies/generate/generate.hpp"

#include <filesystem>
#include <map>

#include "cli/command.hpp"
#include "cli/views/json.hpp"
#include "cli/views/terminal.hpp"
#include "results/output_file.hpp"
#include "text/error.hpp"
#include "text/format.hpp"
#include "text/setting.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

// Recognizes a synthetic trace by the comment in its first line. A real trace could not be recreated if overwritten.
FileKind trace_kind() {
  return {"trace that generate wrote", {".csv", ".swf", ".txt"}, [](const std::string& path) {
            return opening_of(path, 1 + synthetic_notice.size()).ends_with(synthetic_notice);
          }};
}

double load_of(const TraceFigures& figures, const TraceModel& model) {
  return figures.load.value_or(figures.busy_cores / model.hosts / model.cores);
}

Json as_json(const TraceFigures& figures, const TraceModel& model) {
  Json json{{"jobs", figures.jobs},
            {"users", figures.users},
            {"span_s", to_seconds(figures.span)},
            {"load", load_of(figures, model)}};
  for (std::size_t at = 0; at < TraceFigures::percents.size(); ++at) {
    json[fmt::format("runtime_p{}_s", TraceFigures::percents.at(at))] = to_seconds(figures.runtimes.at(at));
    json[fmt::format("cores_p{}", TraceFigures::percents.at(at))] = figures.cores.at(at);
  }
  return json;
}

std::vector<std::string> as_row(std::string name, const TraceFigures& figures, const TraceModel& model) {
  std::vector<std::string> row{std::move(name),
                               format_count(figures.jobs),
                               format_count(figures.users),
                               format_duration(figures.span),
                               figures.span > Duration{} ? format_percent(load_of(figures, model)) : "-",
                               "",
                               ""};
  for (std::size_t at = 0; at < TraceFigures::percents.size(); ++at) {
    row[5] += (at > 0 ? ", " : "") + format_duration(figures.runtimes.at(at));
    row[6] += (at > 0 ? ", " : "") + std::to_string(figures.cores.at(at));
  }
  return row;
}

class GenerateCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "generate",
        .purpose = "Write a synthetic trace, or one that is fitted to a real trace",
        .arguments = {{"MODEL", &request_.model, "A TOML file that describes the jobs", "", true},
                      {"--fit", &request_.fit, "Draw jobs like those of a trace or scenario; may be repeated", "FILE"},
                      {"-o,--output", &output_, "The trace (default: standard output)", "FILE"},
                      force_argument(force_),
                      {"--format", &format_, "table, swf, sge or lsf (default: by the name of -o, or table)", "FORMAT"},
                      {"--span", &keys_["span"], "How long jobs are submitted for (default: 4w)", "DURATION"},
                      {"--jobs", &keys_["jobs"], "How many jobs, in place of the span or the load", "N"},
                      {"--load", &keys_["load"], "The share of the hosts' cores that they need (default: 0.7)",
                       "SHARE"},
                      {"--hosts", &keys_["hosts"], "How many hosts (default: 16)", "N"},
                      {"--cores", &keys_["cores"], "The cores of a host (default: 32)", "N"},
                      {"--users", &keys_["users"], "How many users (default: 40)", "N"},
                      {"--seed", &keys_["seed"], "The seed (default: 1)", "N"},
                      {"--set", &overrides_, "Override any key of the model; may be repeated", "KEY=VALUE"},
                      {"--json", &json_, "With -o, print the trace's figures as JSON"}},
        .examples = {"joulesim generate --span 90d --load 0.8 -o jobs.csv",
                     "joulesim generate --jobs 1000000 --format lsf -o lsb.acct",
                     "joulesim generate --fit accounting --span 3y -o long.swf"}};
  }

  Exit execute() override {
    const bool to_file = output_.value_or("-") != "-";
    if (json_ && !to_file) throw InputError("--json", "needs standard output for itself", "Name the trace with -o.");
    const std::string extension = to_lower(std::filesystem::path(output_.value_or("")).extension().string());
    if (extension == ".gz" || extension == ".bz2" || extension == ".xz" || extension == ".zst")
      throw InputError(*output_, "would not be compressed", "Leave out -o, and pipe the trace through gzip.");
    for (const auto& [key, value] : keys_) {
      if (value) request_.overrides.emplace_back("--" + key, key + "=" + *value);
    }
    for (const std::string& assignment : overrides_) request_.overrides.emplace_back("--set", assignment);
    request_.format = chosen_format();
    Generator generator(request_);
    std::optional<OutputFile> target;
    if (to_file) target.emplace(Destination{*output_, force_}, trace_kind(), generator.input_paths());
    const TraceFigures made = generator.draw();
    const auto write = [&](std::FILE* file) {
      generator.write([file](std::string_view text) { std::fwrite(text.data(), 1, text.size(), file); });
    };
    if (target) {
      target->write_stream(write);
      print_figures(generator, made);
    } else {
      write(stdout);
    }
    print_notes("warning", generator.warnings());
    return Exit::success;
  }

 private:
  [[nodiscard]] TraceFormat chosen_format() const {
    if (format_ == "csv") return TraceFormat::table;
    if (format_) return Setting().set("--format", {*format_, {}}).as_enum<TraceFormat>({"table", "swf", "sge", "lsf"});
    const std::string name = to_lower(std::filesystem::path(output_.value_or("")).filename().string());
    if (name.ends_with(".swf")) return TraceFormat::swf;
    if (name.ends_with("lsb.acct")) return TraceFormat::lsf;
    if (name.ends_with(".acct"))
      throw InputError(*output_, "could be Grid Engine's or LSF's", "Add --format sge or --format lsf.");
    return name.ends_with("accounting") ? TraceFormat::sge : TraceFormat::table;
  }

  void print_figures(const Generator& generator, const TraceFigures& made) const {
    const TraceModel& model = generator.model();
    if (json_) {
      Json json = as_json(made, model);
      json.update({{"hosts", model.hosts}, {"cores_per_host", model.cores}});
      if (generator.source()) json["source"] = as_json(*generator.source(), model);
      return print_json(json);
    }
    fmt::print("Wrote {}, for {} of {}.\n\n", printable(*output_), format_count(model.hosts, "host"),
               format_count(model.cores, "core"));
    std::vector<std::vector<std::string>> rows{
        {"", "jobs", "users", "span", "load", "run time at 10, 50, 90, 95, 99%", "cores, likewise"},
        as_row("synthetic", made, model)};
    if (generator.source()) rows.push_back(as_row("source", *generator.source(), model));
    print_table(rows, {true, false, false, false, false, true, true});
  }

  GenerateRequest request_;
  std::optional<std::string> output_, format_;
  std::map<std::string, std::optional<std::string>> keys_;
  std::vector<std::string> overrides_;
  bool force_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace joulesim::cli
