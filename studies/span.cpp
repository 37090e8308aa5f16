#include "studies/span.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/format.hpp"
#include "sim/energy/meter.hpp"
#include "sim/hosts/failures.hpp"

namespace joulesim {
namespace {

constexpr double most_window_changes = 5e6;
constexpr double most_window_changes_of_hosts = 2e9;

// If no job waited for another, and each ran as recorded.
Duration span_of(const Workload& workload) {
  const JobList& jobs = workload.jobs;
  Time end = jobs.all.front().submit;
  for (const JobId job : jobs.all.ids()) {
    const Request& request = jobs.request(job);
    const Time start = std::max(jobs[job].submit + request.think_time, request.begin);
    end = std::max(end, start + std::min(workload.recorded[job].runtime, jobs[job].limit));
  }
  return end - jobs.all.front().submit;
}

double changes_within(Duration span, const WeekWindows& windows) {
  constexpr Duration week = std::chrono::weeks{1};
  double in_a_week = 0;
  for (Time time; (time = windows.at(time, {}).until) <= Time{week};) ++in_a_week;
  return in_a_week * to_seconds(span) / to_seconds(week);
}

}  // namespace

void require_modest_span(const Scenario& scenario, const Result& result) {
  const Duration span = span_of(result.workload);
  const auto refuse = [&](const Setting& setting, const std::string& cause, const std::string& remedy) {
    setting.fail(fmt::format("{} in the {} that the jobs span", cause, format_duration(span)), remedy);
  };
  if (scenario.bin && span / *scenario.bin > most_chosen_bins) {
    refuse(*scenario.settings.find("results")->find("bin"), "makes more than " + format_count(most_chosen_bins, "bin"),
           "Give a wider one, or leave it out.");
  }
  if (const auto& plan = result.plan.failures) {
    const double of_each = to_seconds(span) / to_seconds(plan->mean_time_between + plan->repair);
    if (of_each * static_cast<double>(plan->hosts.size()) > most_failures) {
      refuse(*scenario.settings.find("failures"), "would come over " + format_count(most_failures, "time"),
             "Give a longer mtbf, or a window with workload.from and workload.to.");
    }
  }
  double changes = 0;
  double of_hosts = 0;
  for (const Pool& pool : result.cluster.pools()) {
    const double own = changes_within(span, pool.rules.dispatch_window);
    changes += own;
    of_hosts += own * pool.count;
    if (changes <= most_window_changes && of_hosts <= most_window_changes_of_hosts) continue;
    refuse(*scenario.settings.find("hosts")->find(pool.name)->find("dispatch_window"),
           changes > most_window_changes ? "would open or close over 5,000,000 times"
                                         : "would open or close a host over 2,000,000,000 times",
           "Give fewer windows, or a shorter run with workload.from and workload.to.");
  }
}

}  // namespace joulesim
