#include "studies/experiment.hpp"

#include <fmt/core.h>

#include "models/text/error.hpp"
#include "studies/inside.hpp"
#include "studies/prepare.hpp"
#include "studies/scenario/hardware/hosts.hpp"
#include "studies/scenario/site/site.hpp"
#include "studies/span.hpp"
#include "studies/speed_bands.hpp"
#include "studies/stray_notes.hpp"
#include "workloads/dependencies/graph.hpp"
#include "workloads/transforms/as_recorded.hpp"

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

void add_inputs(const Scenario& scenario, const std::vector<FileReport>& traces, Result& result) {
  if (scenario.file) result.inputs.push_back(*scenario.file);
  for (const FileReport& file : traces) {
    result.inputs.push_back(file.input);
    result.damaged += file.damaged;
    for (const auto& [reason, count] : file.skipped) result.skipped[reason] += count;
  }
  result.inputs.insert(result.inputs.end(), scenario.site_files.begin(), scenario.site_files.end());
}

std::uint64_t seed_of_replica(std::uint64_t seed, std::size_t replica) {
  return (seed * 1'000'000 + replica) & std::uint64_t{INT64_MAX};
}

void apply_shakes(const Scenario& scenario, Workload& workload) {
  const WorkloadPlan& plan = scenario.workload;
  const bool has_own = plan.shake > Duration{};
  if (has_own) shake_submits(workload, {plan.shake, scenario.seed});
  // The two must not be the same draws.
  if (const auto& shake = plan.of_replica) shake_submits(workload, {shake->most, has_own ? ~shake->seed : shake->seed});
}

Result prepare(Scenario& scenario, Trace trace) {
  Notes& notes = scenario.notes;
  // Hosts and default limits come from the whole trace: a window does not change the site.
  Result result{.cluster = build_cluster(scenario, trace), .applications = scenario.applications.applications()};
  trace.host_uses = decltype(trace.host_uses){};
  check_speed_model(result.applications, result.cluster);
  read_host_groups(scenario.settings, result.cluster);
  note_requests(trace, result.cluster, notes);
  Workload& workload = result.workload = std::move(trace.workload);
  result.follows_record = follows_record(scenario.settings);
  if (result.follows_record) free_of_constraints(workload, notes);
  prepare_inside(scenario, result);
  give_default_limits(workload, scenario.workload.limits);
  reshape_workload(scenario, workload, WorkloadUse::simulation, result.skipped);
  result.window = {scenario.workload.from.has_value(), scenario.workload.to.has_value()};
  apply_shakes(scenario, workload);
  result.dependencies =
      review_dependencies(workload.jobs, result.follows_record ? 0 : trace.dependencies_outside, notes);
  if (!result.follows_record) result.queues = scenario.queues.apply(workload.jobs, result.cluster, notes);
  settle_overruns(workload, scenario.workload.limits, notes);
  scenario.applications.review(workload, notes);
  result.zone = scenario.zone.value_or(TimeZone());
  result.plan = read_site_plan(scenario.settings, result.cluster, workload.jobs, result.zone);
  keep_jobs_to_one_speed(scenario, result);
  warn_of_strays(workload, result.zone, notes);
  naming_strays(workload, result.zone, [&] { require_modest_span(scenario, result); });
  add_inputs(scenario, trace.files, result);
  return result;
}

}  // namespace

LoadedScenario::LoadedScenario(Scenario given, bool strict) : scenario(std::move(given)) {
  Notes before = std::exchange(scenario.notes, {});
  trace = read_scenario_traces(scenario, {.strict = strict, .keep_hosts = scenario.pools.empty()});
  of_reading = std::exchange(scenario.notes, std::move(before));
  scenario.notes.add(of_reading);
}

LoadedScenario::LoadedScenario(Scenario given, LoadedScenario alike)
    : scenario(std::move(given)), trace(std::move(alike.trace)), of_reading(std::move(alike.of_reading)) {
  scenario.zone = alike.scenario.zone;
  scenario.notes.add(of_reading);
}

void LoadedScenario::make_replica(std::size_t replica, const Method& method) {
  if (replica == 0) return;
  scenario.seed = seed_of_replica(scenario.seed, replica);
  scenario.workload.of_replica = Shake{method.shake, seed_of_replica(method.seed.value_or(0), replica)};
  // So that the scenario in its results gives this very run.
  scenario.settings.set("seed", {static_cast<std::int64_t>(scenario.seed), {}});
  Setting& own = scenario.settings.find("workload")->set("replica", {});
  own.set("shake", {to_seconds(method.shake), {}});
  own.set("seed", {static_cast<std::int64_t>(scenario.workload.of_replica->seed), {}});
}

Experiment::Experiment(LoadedScenario loaded)
    : scenario(std::move(loaded.scenario)),
      result(prepare(scenario, std::move(loaded.trace))),
      features(scenario, result) {
  scenario.applications.note_assumptions(result, scenario.notes);
  features.plug_into(simulation.emplace(features.input(), scenario.notes));
}

}  // namespace joulesim
