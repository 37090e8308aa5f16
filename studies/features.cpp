#include "studies/features.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/format.hpp"
#include "results/ownership.hpp"
#include "sim/arrivals/feedback.hpp"
#include "sim/energy/afterwards.hpp"
#include "sim/energy/billing.hpp"
#include "sim/gates/array_limit.hpp"
#include "sim/gates/begin_time.hpp"
#include "sim/gates/capacity.hpp"
#include "sim/gates/dependency.hpp"
#include "sim/gates/grid_hold.hpp"
#include "sim/gates/warm_start.hpp"
#include "sim/inside/binding_log.hpp"
#include "sim/inside/sharing.hpp"
#include "sim/network/traffic.hpp"
#include "sim/power/cap_watch.hpp"
#include "sim/power/throttle.hpp"
#include "sim/queues/queue_gate.hpp"
#include "sim/tags/tag_keeper.hpp"
#include "studies/inside.hpp"
#include "studies/site_features.hpp"
#include "studies/stray_notes.hpp"

namespace joulesim {

Features::Features(Scenario& scenario, Result& result) : scenario_(scenario), result_(result) {
  const JobList& jobs = result.workload.jobs;
  prepare_tags();
  if (scenario.policies[Decision::frequency].parameters.require("exclusive", "").as_boolean())
    make_governed_jobs_exclusive();
  if (scenario.cap) {
    result.cap = {scenario.cap->schedule(result.zone, jobs.all.front().submit), scenario.cap->rules.throttles};
  }
  if (scenario.grid) {
    grid_ = scenario.grid->grid(result.zone, jobs.all.front().submit, scenario.notes);
    naming_strays(result.workload, result.zone,
                  [&] { grid_->require_cover(jobs.all.front().submit, jobs.all.back().submit); });
  }
}

SimulationInput Features::input() const {
  return {result_.cluster, result_.workload, result_.applications, scenario_.policies, tags_,
          scenario_.bin,   scenario_.cycle,  result_.zone,         scenario_.seed};
}

void Features::plug_into(Simulation& simulation) {
  const State& state = simulation.state();
  if (auto gate = std::make_unique<CapacityGate>(state); gate->turns_any_away()) simulation.add(std::move(gate));
  if (result_.queues.has_rules()) simulation.add(std::make_unique<QueueGate>(state, result_.queues));
  if (std::ranges::any_of(state.jobs.requests, [](const Request& request) { return request.begin != Time::min(); })) {
    simulation.add(std::make_unique<BeginTimeGate>(state));
  }
  if (std::ranges::any_of(state.jobs.requests, [](const Request& request) { return request.after != Name{}; }))
    simulation.add(std::make_unique<DependencyGate>(state));
  if (std::ranges::any_of(state.jobs.requests, [](const Request& request) { return request.array_limit > 0; }))
    simulation.add(std::make_unique<ArrayLimitGate>(state));
  plug_in_what_ifs(simulation);
  if (result_.tags) simulation.add(std::make_unique<TagKeeper>(state, simulation.speed(), tags_, *result_.tags));
  plug_in_inside(simulation);
  plug_in_site(result_, simulation);
  if (result_.cap) plug_in_cap(simulation);
  if (grid_) plug_in_grid(simulation);
}

void Features::plug_in_what_ifs(Simulation& simulation) {
  const State& state = simulation.state();
  const WhatIfs& what_ifs = scenario_.workload.what_ifs;
  if (state.jobs.all.front().carried == Carried::running) simulation.add(std::make_unique<WarmStartGate>(state));
  if (!what_ifs.max_think) return;
  simulation.set(std::make_unique<Feedback>(state, result_.workload,
                                            Feedback::Rules{*what_ifs.max_think, what_ifs.scale_runtime},
                                            result_.submit_delay_seconds.emplace(), scenario_.notes));
}

void Features::plug_in_inside(Simulation& simulation) {
  const State& state = simulation.state();
  if (state.cluster.binds_jobs()) simulation.add(std::make_unique<BindingLog>(state, result_.bindings.emplace()));
  if (!jobs_share_hosts(result_) && !jobs_share_links(result_)) return;
  ContentionRecords& lost = result_.contention.emplace(state.jobs.all.size());
  if (jobs_share_hosts(result_)) simulation.add(std::make_unique<Sharing>(state, simulation.speed(), lost));
  if (jobs_share_links(result_)) simulation.add(std::make_unique<Traffic>(state, simulation.speed(), lost));
}

void Features::plug_in_cap(Simulation& simulation) {
  const State& state = simulation.state();
  CapRecords& cap = *result_.cap;
  simulation.add(std::make_unique<CapGate>(state, simulation.speed(), simulation.frequencies(), cap.schedule,
                                           scenario_.cap->rules));
  simulation.add(std::make_unique<CapClock>(state, cap.schedule));
  simulation.add(std::make_unique<CapMeter>(cap));
  if (cap.throttles)
    simulation.add(std::make_unique<Throttle>(state, simulation.speed(), simulation.frequencies(), cap));
  if (!within(state.resting_power, cap.schedule.lowest())) {
    scenario_.notes.warn(fmt::format("Idle hosts alone draw {}, which is above a cap of {}.",
                                     format_power(state.resting_power), format_power(cap.schedule.lowest())));
  }
}

void Features::plug_in_grid(Simulation& simulation) {
  const State& state = simulation.state();
  simulation.add(std::make_unique<Billing>(*grid_, state.jobs.all.size(), result_.bill.emplace()));
  if (const auto& hold = scenario_.grid->hold) {
    simulation.add(std::make_unique<GridHold>(state, hold->for_carbon ? *grid_->carbon : *grid_->price, hold->max_delay,
                                              JobFilter(hold->table, state.jobs, scenario_.notes),
                                              result_.holds.emplace()));
  }
}

void Features::finish(const Simulation& simulation) {
  result_.usage = usage_over_time(result_.workload.jobs, result_.records, simulation.shares(), scenario_.usage_bin);
  if (result_.bill) price_afterwards(*result_.bill, result_.records);
  note_gaps_in_totals(result_, scenario_.notes);
  finish_frequencies();
}

}  // namespace joulesim
