#include "studies/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/error.hpp"
#include "results/caveats.hpp"
#include "studies/features.hpp"
#include "studies/prepare.hpp"
#include "studies/scenario/hosts.hpp"
#include "studies/scenario/toml.hpp"

namespace joulesim {
namespace {

Cluster build_cluster(Scenario& scenario, const Trace& trace) {
  if (!scenario.pools.empty()) return Cluster(scenario.pools);
  return Cluster(
      adopt_pools(infer_hosts(trace), scenario.settings.with_default("hosts", Setting::Table{}), scenario.notes));
}

// With a beta above 1, the formula gives no run time at all far above the default frequency.
void check_speed_model(const Applications& applications, const Cluster& cluster) {
  for (const Application& application : applications) {
    for (const Pool& pool : cluster.pools()) {
      if (application.stretch(pool, pool.levels.back().frequency) > 0) continue;
      throw InputError("",
                       fmt::format("applications.{}.beta leaves no run time at the top frequency of pool {}",
                                   application.name, pool.name),
                       "Lower beta, or raise the pool's default_ghz.");
    }
  }
}

Records simulate(Features& features, const RunOptions& options, Notes& notes) {
  constexpr std::size_t jobs_between_reports = 20'000;
  const SimulationInput input = features.input();
  Simulation simulation(input, notes);
  features.plug_into(simulation);
  const auto& jobs = input.workload.jobs.all;
  for (std::size_t done = jobs_between_reports; options.on_progress && done < jobs.size();
       done += jobs_between_reports) {
    simulation.advance_to(jobs[JobId{done}].submit);
    options.on_progress(static_cast<double>(done) / static_cast<double>(jobs.size()));
  }
  return simulation.finish();
}

void add_inputs(const Scenario& scenario, const std::vector<FileReport>& traces, Result& result) {
  if (scenario.file) result.inputs.push_back(*scenario.file);
  for (const FileReport& file : traces) {
    result.inputs.push_back(file.input);
    result.damaged += file.damaged;
    for (const auto& [reason, count] : file.skipped) result.skipped[reason] += count;
  }
  result.inputs.insert(result.inputs.end(), scenario.site_files.begin(), scenario.site_files.end());
}

}  // namespace

RunOutcome run_scenario(Scenario scenario, const RunOptions& options) {
  Notes& notes = scenario.notes;
  Trace trace = read_scenario_traces(scenario, {.strict = options.strict, .keep_hosts = scenario.pools.empty()});
  // Hosts and default limits come from the whole trace: a window does not change the site.
  Result result{.cluster = build_cluster(scenario, trace), .applications = scenario.applications.applications()};
  trace.host_uses = decltype(trace.host_uses){};
  check_speed_model(result.applications, result.cluster);
  give_default_limits(trace.workload, scenario.workload.limits);
  apply_window(scenario, trace.workload, result.skipped);
  settle_overruns(trace.workload, scenario.workload.limits, notes);
  scenario.applications.review(trace.workload, notes);
  note_requests(trace, result.cluster, notes);

  result.workload = std::move(trace.workload);
  result.zone = scenario.zone.value_or(TimeZone());
  Features features(scenario, result);
  scenario.applications.note_assumptions(result, notes);
  result.records = simulate(features, options, notes);
  features.finish();
  result.summary = summarize(result.cluster, result.workload, result.records, result.bill);

  add_inputs(scenario, trace.files, result);
  const std::optional<Audit> second_opinion =
      options.audit ? std::optional(audit(features.input(), result.records)) : std::nullopt;
  if (second_opinion) {
    result.further_metrics.push_back({"audit_energy_j", second_opinion->simgrid.value_or(Joules{no_figure}).value});
  }
  scenario.settings.with_default("timezone", result.zone.name());
  result.scenario = to_toml(scenario.settings);
  notes.caveats = find_caveats(result);
  result.notes = std::move(notes);
  return {std::move(result), second_opinion, scenario.tags.save ? scenario.tags.database : std::nullopt};
}

void save_tags(const RunOutcome& outcome) {
  if (!outcome.save_tags_to || !outcome.result.tags) return;
  outcome.save_tags_to->add(std::span(outcome.result.tags->tags).subspan(outcome.result.tags->given_count));
}

}  // namespace joulesim
