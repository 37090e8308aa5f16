#include "studies/inspect.hpp"

#include <algorithm>
#include <set>

#include "base/percentiles.hpp"
#include "scenario/outlier_notes.hpp"
#include "studies/prepare.hpp"
#include "workloads/dependencies/graph.hpp"
#include "workloads/infer_hosts.hpp"

namespace joulesim {
namespace {

constexpr std::size_t most_listed = 5;

// `figure` gives nothing for a job that does not count.
template <class Figure>
std::optional<LoadProfile::Quantiles> quantiles_of(const JobList& jobs, Figure figure) {
  std::vector<double> all;
  for (const JobId job : jobs.all.ids()) {
    if (const std::optional<double> value = figure(job)) all.push_back(*value);
  }
  if (all.empty()) return std::nullopt;
  LoadProfile::Quantiles quantiles{};
  auto sorted_to = all.begin();
  for (std::size_t at = 0; at < quantiles.size(); ++at) {
    const auto place =
        all.begin() + static_cast<std::ptrdiff_t>(place_of_percentile(all.size(), LoadProfile::percents.at(at)));
    std::nth_element(std::exchange(sorted_to, place), place, all.end());
    quantiles.at(at) = *place;
  }
  return quantiles;
}

template <class Item, class Size>
void keep_largest(std::vector<Item>& items, Size size) {
  std::ranges::stable_sort(items, std::greater{}, size);
  items.resize(std::min(items.size(), most_listed));
}

void add_users_and_gaps(const Workload& workload, LoadProfile& profile) {
  const JobList& jobs = workload.jobs;
  std::map<Name, LoadProfile::User> users;
  Time busy_until = jobs.all.front().submit;
  for (const JobId job : jobs.all.ids()) {
    const Recorded& recorded = workload.recorded[job];
    LoadProfile::User& user = users[jobs.owner(job).user];
    ++user.jobs;
    user.core_seconds += to_seconds(recorded.runtime) * jobs.request(job).cores;
    profile.jobs_over_limit +=
        jobs[job].limit_source != LimitSource::assumed && recorded.runtime > jobs[job].limit ? 1 : 0;
    if (const Duration gap = jobs[job].submit - busy_until; gap > Duration{}) {
      profile.empty += gap;
      profile.longest_gaps.push_back({busy_until, gap});
    }
    busy_until = std::max(busy_until, recorded.start_or(jobs[job].submit) + recorded.runtime);
  }
  users.erase(Name{});
  for (auto& [name, user] : users) profile.top_users.emplace_back(std::move(user)).name = jobs.names[name];
  keep_largest(profile.top_users, &LoadProfile::User::core_seconds);
  keep_largest(profile.longest_gaps, &LoadProfile::Gap::length);
}

// A job without a recorded start is taken to start at its submit time.
LoadProfile profile_of(const Workload& workload) {
  const JobList& jobs = workload.jobs;
  const auto runtime = [&](JobId job) { return to_seconds(workload.recorded[job].runtime); };
  const auto wait = [&](JobId job) {
    const Time start = workload.recorded[job].start;
    return start != never ? std::optional(to_seconds(start - jobs[job].submit)) : std::nullopt;
  };
  const auto limit_used = [&](JobId job) {
    return jobs[job].limit_source != LimitSource::assumed ? std::optional(runtime(job) / to_seconds(jobs[job].limit))
                                                          : std::nullopt;
  };
  LoadProfile profile{.cores = quantiles_of(jobs, [&](JobId job) { return 1.0 * jobs.request(job).cores; }).value(),
                      .runtime_seconds = quantiles_of(jobs, runtime).value(),
                      .wait_seconds = quantiles_of(jobs, wait),
                      .limit_used = quantiles_of(jobs, limit_used),
                      .cores_peak = peak_use(workload)};
  add_users_and_gaps(workload, profile);
  return profile;
}

void add_files(const std::vector<FileReport>& files, Inspection& found) {
  for (const FileReport& file : files) {
    found.records += file.records;
    for (const auto& [reason, count] : file.skipped) found.skipped[reason] += count;
    if (file.records == 0) continue;
    found.format = found.format.empty() || found.format == file.input.format ? file.input.format : "mixed";
  }
  found.files = files;
}

void add_jobs(const Workload& workload, Inspection& found) {
  const JobList& jobs = workload.jobs;
  std::set<Name> users;
  long double core_microseconds = 0;
  for (const JobId job : jobs.all.ids()) {
    const Recorded& recorded = workload.recorded[job];
    const std::int32_t cores = jobs.request(job).cores;
    users.insert(jobs.owner(job).user);
    core_microseconds += static_cast<long double>(recorded.runtime.count()) * cores;
    found.jobs_with_limit += jobs[job].limit_source != LimitSource::assumed ? 1 : 0;
    found.widest_job = std::max(found.widest_job, cores);
    found.last_end = std::max(found.last_end, recorded.start_or(jobs[job].submit) + recorded.runtime);
  }
  users.erase(Name{});
  found.jobs = std::ssize(jobs.all);
  found.users = std::ssize(users);
  found.core_seconds = static_cast<double>(core_microseconds / 1e6L);
  found.first_submit = jobs.all.front().submit;
}

}  // namespace

Inspection inspect(Scenario& scenario, const ReadOptions& options) {
  Trace trace = read_scenario_traces(scenario, options);
  Inspection found;
  reshape_workload(scenario, trace.workload, WorkloadUse::description, found.skipped);
  warn_of_outliers(trace.workload, scenario.zone.value_or(TimeZone()), scenario.notes);
  add_files(trace.files, found);
  add_jobs(trace.workload, found);
  found.load = profile_of(trace.workload);
  found.dependencies = review_dependencies(trace.workload.jobs, trace.dependencies_outside, scenario.notes);
  return found;
}

}  // namespace joulesim
