#include "studies/init/init.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "scenario/outlier_notes.hpp"
#include "scenario/toml.hpp"
#include "studies/experiment.hpp"
#include "studies/init/pools.hpp"
#include "studies/init/text.hpp"
#include "text/error.hpp"
#include "text/format.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr std::string_view own_name = "the scenario";

void add_workload(const InitRequest& request, const Trace& trace, Draft& draft) {
  const auto zoned =
      std::ranges::find_if(trace.files, [](const FileReport& file) { return TimeZone::named(file.zone).has_value(); });
  if (zoned != trace.files.end()) draft.put({{}, "timezone", text_setting(zoned->zone), "read: the trace's header"});
  draft.assume({}, "timezone", text_setting("UTC"), "give yours, for local times and windows");
  std::vector<std::string> paths;
  for (const std::string& path : request.traces) {
    if (path == "-") throw InputError("-", "cannot be named in a scenario", "Save the trace first.");
    paths.push_back(std::filesystem::absolute(path).lexically_normal());
  }
  draft.put({{"workload"},
             "trace",
             paths.size() == 1 ? text_setting(paths.front()) : list_setting(paths),
             fmt::format("read: {}, {}", trace.files.front().input.format,
                         format_count(std::ssize(trace.workload.jobs.all), "job"))});
  for (const auto& [name, shape] : trace.pe_guesses)
    draft.assume({"workload", "pe"}, name, text_setting(shape.hosts == 1 ? "host" : "any"),
                 "by its name; qconf -sp would tell");
  const auto has_topology = [](const ListedHost& host) { return host.count(ListedHost::Fact::sockets).has_value(); };
  if (trace.other_requests.contains("affinity") && std::ranges::none_of(draft.hosts.all, has_topology))
    draft.assume({"workload"}, "affinity", scalar("false"), "no listing gives sockets to bind jobs to");
}

// A path in a scenario is relative to that file, and one in --set to the shell.
std::string absolute_if_path(std::string_view key, const std::string& text) {
  const auto key_is = [&](std::string_view keys) { return std::ranges::count(split(keys, " "), key) > 0; };
  std::error_code error;
  const bool is_input = key_is("cap_watts file lsb_threshold plugins topology") && std::filesystem::exists(text, error);
  const bool need_not_exist =
      key_is("baseline database path trace") && !text.empty() && text != "-" && !text.starts_with('~');
  return is_input || need_not_exist ? std::filesystem::absolute(text).lexically_normal().string() : text;
}

void add_overrides(const std::vector<std::string>& overrides, Draft& draft) {
  for (const std::string& assignment : overrides) {
    Setting root;
    apply_override(root, assignment);
    Draft::Table table = parts_of_key(std::string_view(assignment).substr(0, assignment.find('=')));
    const Setting* value = &root;
    for (const std::string& part : table) value = value->find(part);
    table.pop_back();
    draft.put({table, value->key(), with_texts(*value, absolute_if_path), "read: --set"});
  }
}

void add_defaults(const std::vector<std::string>& pools, Draft& draft) {
  draft.assume({"priority"}, "policy", text_setting("fifo"), "no configuration says otherwise");
  draft.assume({"backfill"}, "policy", text_setting("easy"), "no configuration says otherwise");
  if (!draft.has({"sleep"}, "policy")) return;
  const Setting off = parse_toml("off = { watts = 10, down = 10, up = 150 }", "");
  for (const std::string& pool : pools)
    draft.assume({"hosts", pool}, "states", off, "watts and seconds of switching off");
}

Scenario scenario_in(const std::vector<std::string>& lines) {
  return {parse_toml(fmt::to_string(fmt::join(lines, "\n")), std::string(own_name)), ""};
}

// Returns false if the error is not about one line's value.
bool comment_out(const InputError& error, std::vector<std::string>& lines, std::vector<std::string>& warnings) {
  std::string_view message = error.what();
  if (take_until(message, ":") != own_name) return false;
  const auto number = static_cast<std::size_t>(parse_integer(take_until(message, ":")).value_or(0));
  if (number == 0 || number > lines.size() || lines[number - 1].starts_with('#')) return false;
  if (lines[number - 1].ends_with("--set")) throw InputError("--set:" + std::string(message));
  // A refused table is commented out with all its lines.
  const bool is_table = lines[number - 1].starts_with('[');
  for (std::size_t at = number - 1; at < lines.size() && !lines[at].empty() && (is_table || at < number); ++at)
    lines[at].insert(0, "# ");
  lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(number) - 1, "# Not understood:" + printable(message));
  warnings.push_back("Left out, as a comment:" + printable(message));
  return true;
}

// What joulesim would refuse stays in the text as a comment, with the reason.
void make_it_run(std::vector<std::string>& lines, std::vector<std::string>& warnings) {
  while (true) {
    try {
      Experiment trial(scenario_in(lines), false);
      const JobList& jobs = trial.result.workload.jobs;
      const auto wide = std::ranges::count_if(
          jobs.all, [&](const Job& job) { return jobs.requests[job.request].cores > trial.result.cluster.cores(); });
      if (wide > 0) {
        warnings.push_back(fmt::format("The hosts have {}, too few for {}. Is the listing whole?",
                                       format_count(trial.result.cluster.cores(), "core"), format_count(wide, "job")));
      }
      return;
    } catch (const InputError& error) {
      if (!comment_out(error, lines, warnings)) throw;
    }
  }
}

}  // namespace

InitOutcome make_scenario(const InitRequest& request) {
  Draft draft;
  for (const std::string& path : request.listings) read_site_file(path, true, draft);
  for (const std::string& path : request.configurations) read_site_file(path, false, draft);
  if (const auto given = std::ranges::find_if(request.traces, is_scenario); given != request.traces.end())
    throw InputError(*given, "is a scenario already", "Give init the trace.");
  std::vector<std::string> for_reading;
  std::ranges::copy_if(request.overrides, std::back_inserter(for_reading), [](const std::string& any) {
    return any.starts_with("workload.") || any.starts_with("timezone") || any.starts_with("date_order");
  });
  InitOutcome outcome;
  {
    LoadedScenario loaded(load_scenario(request.traces, for_reading), false);
    warn_of_outliers(loaded.trace.workload, loaded.scenario.zone.value_or(TimeZone()), loaded.of_reading);
    outcome = {.input_paths = loaded.scenario.input_paths(), .warnings = loaded.of_reading.warnings};
    for (const auto& step : draft.before_pools) step();
    add_workload(request, loaded.trace, draft);
    const std::vector<std::string> pools = add_pools(loaded.trace, draft);
    if (!request.listings.empty() && draft.pools.empty())
      draft.warnings.emplace_back("No listed host has a size, so hosts are inferred from the trace.");
    for (const auto& step : draft.after_pools) step();
    add_overrides(request.overrides, draft);
    add_defaults(pools, draft);
  }
  std::vector<std::string> lines = lines_of(draft);
  outcome.warnings.insert(outcome.warnings.end(), draft.warnings.begin(), draft.warnings.end());
  make_it_run(lines, outcome.warnings);
  outcome.scenario = fmt::format("{}\n", fmt::join(lines, "\n"));
  for (const auto& paths : {request.listings, request.configurations})
    outcome.input_paths.insert(outcome.input_paths.end(), paths.begin(), paths.end());
  return outcome;
}

}  // namespace joulesim
