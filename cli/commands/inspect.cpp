// `joulesim inspect`
#include "studies/inspect.hpp"

#include "cli/command.hpp"
#include "cli/views/load_profile.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "models/text/strings.hpp"

namespace joulesim::cli {
namespace {

struct ToJson {
  const TimeZone& zone;

  Json operator()(std::monostate /*none*/) const { return nullptr; }
  Json operator()(std::string_view text) const { return to_utf8(text); }
  Json operator()(Time time) const { return zone.iso(time); }
  Json operator()(auto number) const { return number; }
};

Json to_json(const std::map<std::string_view, std::int64_t>& counts) {
  Json json = Json::object();
  for (const auto& [reason, count] : counts) json[std::string(reason)] = count;
  return json;
}

void print_as_json(const Inspection& found) {
  Json files;
  for (const FileReport& file : found.files) {
    files.push_back({{"path", to_utf8(file.input.path)},
                     {"format", file.input.format},
                     {"records", file.records},
                     {"jobs", file.jobs},
                     {"skipped", to_json(file.skipped)}});
  }
  Json json({{"format", found.format},
             {"records", found.records},
             {"jobs", found.jobs},
             {"jobs_with_limit", found.jobs_with_limit},
             {"cores_max", found.widest_job},
             {"core_seconds", found.core_seconds},
             {"users", found.users},
             {"first_submit_s", to_seconds(found.first_submit)},
             {"last_end_s", to_seconds(found.last_end)},
             {"skipped", to_json(found.skipped)},
             {"files", files}});
  json.update(load_as_json(found));
  print_json(json);
}

void print_as_text(const Inspection& found, const TimeZone& zone) {
  print_row("Format",
            found.format + (found.files.size() > 1 ? ", " + format_count(std::ssize(found.files), "file") : ""));
  print_row("Records", format_count(found.records));
  print_row("Jobs", fmt::format("{} ({} with a limit; the widest has {})", format_count(found.jobs),
                                format_count(found.jobs_with_limit), format_count(found.widest_job, "core")));
  print_row("Work", format_amount(found.core_seconds / 3600) + " core hours");
  print_row("Users", format_count(found.users));
  print_row("Period", format_period(found.first_submit, found.last_end, zone));
  if (found.skipped.empty()) print_row("Skipped", "none");
  std::string_view label = "Skipped";
  for (const auto& [reason, count] : found.skipped) {
    print_row(std::exchange(label, ""), fmt::format("{} {}", format_count(count), reason));
  }
  print_load(found, zone);
}

class InspectCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "inspect",
            .purpose = "Show what traces hold, what their load is like, and which records are skipped",
            .arguments = {{"TRACE", &inputs_, "Files, globs, - for standard input, or a scenario"},
                          {"--set", &overrides_, "Set timezone or a workload key; may be repeated", "KEY=VALUE"},
                          {"--json", &json_, "Print the figures as JSON"},
                          {"--records", &records_, "Print each record instead, as a line of JSON"},
                          {"--strict", &strict_, "Stop at a damaged record instead of skipping it"}},
            .examples = {"joulesim inspect 'lsb.acct*'",
                         "joulesim inspect accounting --records --set workload.skip_failed_job=true"}};
  }

  Exit execute() override {
    Scenario scenario = load_scenario(inputs_, overrides_);
    const TimeZone record_zone = scenario.zone.value_or(TimeZone());
    ReadOptions options{.strict = strict_};
    if (records_) {
      if (scenario.workload.from || scenario.workload.to) {
        throw InputError("--records", "prints records as they are read, before a window is cut",
                         "Leave out workload.from and workload.to.");
      }
      options.on_record = [&](std::span<const Property> properties) {
        Json json;
        for (const auto& [name, value] : properties) json[std::string(name)] = std::visit(ToJson{record_zone}, value);
        print_json_line(json);
      };
    }
    const Inspection found = inspect(scenario, options);
    print_notes("warning", scenario.notes.warnings);
    if (records_) return Exit::success;
    if (json_) {
      print_as_json(found);
    } else {
      print_as_text(found, scenario.zone.value_or(TimeZone()));
    }
    return Exit::success;
  }

 private:
  std::vector<std::string> inputs_;
  std::vector<std::string> overrides_;
  bool json_ = false;
  bool records_ = false;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> make_inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace joulesim::cli
