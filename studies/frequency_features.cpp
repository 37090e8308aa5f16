// The part of Features that gives jobs their energy tags, and reviews what the frequency policy made of them.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "policies/frequency/control.hpp"
#include "sim/speed_model.hpp"
#include "sim/tags/tag_keeper.hpp"
#include "studies/features.hpp"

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

void Features::finish_frequencies() {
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
