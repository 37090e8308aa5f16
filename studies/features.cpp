#include "studies/features.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"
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
namespace {

constexpr double low_tag_coverage = 0.5;

// A job whose application says nothing of its response to frequency responds as its imported tag says.
void adopt_imported_tags(const TagBook& tags, Workload& workload, Applications& applications) {
  std::map<std::pair<TagId, ApplicationId>, ApplicationId> adopted;
  for (const JobId job : workload.jobs.all.ids()) {
    ApplicationId& own = workload.recorded[job].application;
    const EnergyTag* tag = tags.given(workload.jobs[job].tag);
    if (tag == nullptr || tag->origin != TagOrigin::imported || applications[own].described) continue;
    const auto [entry, is_new] = adopted.try_emplace({workload.jobs[job].tag, own}, ApplicationId{applications.size()});
    if (is_new) {
      Application measured = applications[own];
      measured.name = tag->key();
      measured.measured = tag->rows;
      measured.described = true;
      applications.add(std::move(measured));
    }
    own = entry->second;
  }
}

void warn_if_nothing_was_changed(const PolicyChoice& choice, const Result& result, Notes& notes) {
  if (!choice.policy->uses_tags && !choice.policy->needs_foresight) return;
  const auto at_default = [&](const AllocationRecord& run) {
    return run.frequency == result.cluster.pool(result.cluster.pool_of(run.hosts.first)).default_frequency;
  };
  if (!std::ranges::all_of(result.records.allocations, at_default)) return;
  std::string warning = fmt::format("{} left every job at the default frequency.", choice.policy->name);
  if (const Setting* threshold = choice.parameters.find("threshold_runtime_var")) {
    warning += fmt::format(" It may slow jobs by {}% (frequency.threshold_runtime_var).", threshold->as_text());
  }
  notes.warn(std::move(warning));
}

}  // namespace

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

void Features::prepare_tags() {
  JobList& jobs = result_.workload.jobs;
  TagPlan& plan = scenario_.tags;
  const auto mentions_tags = [](const Request& r) {
    return r.energy_tag != Name{} || r.energy_policy != EnergyPolicy::none;
  };
  if (!plan.asked_for && !scenario_.policies[Decision::frequency].policy->uses_tags &&
      std::ranges::none_of(jobs.requests, mentions_tags)) {
    return;
  }
  assign_tags(jobs, plan.key, scenario_.notes);
  tags_ = TagBook(result_.cluster, jobs, std::move(plan.given), {plan.error.value_or(0), scenario_.seed});
  adopt_imported_tags(tags_, result_.workload, result_.applications);
  result_.tags.emplace();
}

void Features::make_governed_jobs_exclusive() {
  JobList& jobs = result_.workload.jobs;
  const State state(result_.cluster, jobs, tags_);
  const SpeedModel speed(result_.cluster, result_.workload, result_.applications, scenario_.policies);
  const FrequencyControl control(scenario_.policies, state, speed, scenario_.notes);
  std::map<RequestId, RequestId> exclusive_twins;
  for (const JobId job : jobs.all.ids()) {
    if (!control.governs(job)) continue;
    const auto [twin, is_new] = exclusive_twins.try_emplace(jobs[job].request, RequestId{jobs.requests.size()});
    if (is_new) jobs.requests[jobs.requests.add(jobs.request(job))].exclusive = true;
    jobs.all[job].request = twin->second;
  }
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
  if (grid_) price_afterwards(*grid_, result_.records);
  note_gaps_in_totals(result_, scenario_.notes);
  warn_if_nothing_was_changed(scenario_.policies[Decision::frequency], result_, scenario_.notes);
  if (!result_.tags) return;
  result_.tags->tags = tags_.all();
  result_.tags->given_count = tags_.given_count();
  review_tags();
}

void Features::review_tags() {
  Notes& notes = scenario_.notes;
  const JobList& jobs = result_.workload.jobs;
  for (const PoolId pool : result_.cluster.pools().ids()) {
    std::vector<std::string> useless;
    for (const TagId tag : jobs.tag_keys.ids()) {
      if (tags_.given(tag) != nullptr && tags_.belief(tag, pool) == nullptr)
        useless.push_back(quote(jobs.tag_keys[tag]));
    }
    if (useless.empty()) continue;
    const Pool& hosts = result_.cluster.pool(pool);
    notes.warn(fmt::format(
        "Of no use on pool {}, since a tag must reach its default_ghz of {} and have another of its frequencies: {}.",
        hosts.name, to_ghz(hosts.default_frequency), list_some(useless, 3)));
  }
  const PolicyInfo& policy = *scenario_.policies[Decision::frequency].policy;
  const bool chooses_by_tag =
      policy.uses_tags || (policy.declares("thresholds") && std::ranges::any_of(jobs.requests, [](const Request& r) {
                             return r.energy_policy > EnergyPolicy::create;
                           }));
  if (!chooses_by_tag) return;
  if (!scenario_.tags.error) notes.assume("This run adds no error to predictions of time and energy (tags.error).");
  const auto saved = [&](const EnergyTag& tag) { return tag.origin == TagOrigin::simulated; };
  if (scenario_.tags.error && std::ranges::any_of(std::span(tags_.all()).first(tags_.given_count()), saved)) {
    notes.warn("tags.error does not apply to tags that earlier runs saved: they keep the error of those runs.");
  }
  if (!policy.needs_foresight && result_.tags->coverage < low_tag_coverage) {
    const bool throttled = result_.cap && result_.cap->jobs_throttled > 0;
    notes.warn(fmt::format("Only {} of core time had a usable tag.{} A coarser tags.key or a tags.database gives more.",
                           format_percent(result_.tags->coverage), throttled ? " A throttled job creates none." : ""));
  }
}

}  // namespace joulesim
