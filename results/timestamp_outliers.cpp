#include "results/timestamp_outliers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "text/format.hpp"

namespace joulesim {
namespace {

std::string in_years(Duration length) { return format_amount(to_seconds(length) / to_seconds(one_year)) + " years"; }

std::string finding(const Job& job, std::int64_t count, const std::string& what) {
  return fmt::format("Job {} may have a stray timestamp: it {}{}.", job.id, what,
                     count > 1 ? fmt::format(" (one of {} such jobs)", format_count(count)) : "");
}

IdRange<JobId> largest_cluster(const JobList& jobs) {
  IdRange<JobId> best;
  IdRange<JobId> own;
  for (const JobId job : jobs.all.ids()) {
    if (job != JobId{} && jobs[job].submit - jobs[JobId{job.value - 1}].submit >= outlying_length) own.first = job;
    own.last = job + 1;
    if (own.size() > best.size()) best = own;
  }
  return best;
}

TimestampOutlier outlying_submit(const JobList& jobs, IdRange<JobId> others, const TimeZone& zone) {
  const Time first = jobs[others.first].submit;
  const Time last = jobs[JobId{others.last.value - 1}].submit;
  const Duration before = first - jobs.all.front().submit;
  const Duration after = jobs.all.back().submit - last;
  const JobId job{before >= after ? 0 : jobs.all.size() - 1};
  const std::string what = fmt::format("is submitted at {}, {} {} the others", zone.iso(jobs[job].submit),
                                       in_years(std::max(before, after)), before >= after ? "before" : "after");
  std::string remedy = "Mend its record, or keep only the others:";
  if (before > Duration{}) remedy += " --set workload.from=" + zone.iso(first);
  if (after > Duration{}) remedy += " --set workload.to=" + zone.iso(last + std::chrono::seconds{1});
  return {TimestampOutlier::Kind::submit, job, finding(jobs[job], std::ssize(jobs.all) - others.size(), what), remedy,
          others};
}

struct Longest {
  JobId job;
  Duration length{};
  std::int64_t count = 0;

  void consider(JobId any, Duration own) {
    if (own < outlying_length) return;
    ++count;
    if (own > length) std::tie(job, length) = std::pair(any, own);
  }
};

}  // namespace

std::vector<TimestampOutlier> find_timestamp_outliers(const Workload& workload, const TimeZone& zone) {
  const JobList& jobs = workload.jobs;
  const IdRange<JobId> others = largest_cluster(jobs);
  std::vector<TimestampOutlier> outliers;
  if (others.size() < jobs.all.size()) outliers.push_back(outlying_submit(jobs, others, zone));
  Longest run;
  Longest wait;
  for (const JobId job : others) {
    const Recorded& recorded = workload.recorded[job];
    const Request& request = jobs.request(job);
    const Time submit = jobs[job].submit;
    const Time start = std::max({submit + request.think_time, request.begin, recorded.start_or(submit)});
    run.consider(job, recorded.runtime);
    wait.consider(job, start - submit);
  }
  if (run.count > 0) {
    outliers.push_back({TimestampOutlier::Kind::run, run.job,
                        finding(jobs[run.job], run.count, "runs for " + in_years(run.length)),
                        "Mend its start or end, or leave it out: --set workload.drop.min_runtime=5y", others});
  }
  if (wait.count > 0) {
    outliers.push_back({TimestampOutlier::Kind::wait, wait.job,
                        finding(jobs[wait.job], wait.count, "starts " + in_years(wait.length) + " after its submit"),
                        "Mend its start or begin time, or remove its record.", others});
  }
  return outliers;
}

}  // namespace joulesim
