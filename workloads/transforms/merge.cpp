#include "workloads/transforms/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "text/error.hpp"
#include "text/format.hpp"
#include "workloads/dependencies/contradictions.hpp"
#include "workloads/transforms/copies.hpp"

namespace joulesim {

void shift_files(Trace& trace, std::span<const FileRows> files, Notes& notes) {
  if (std::ranges::all_of(files, [](const FileRows& file) { return file.source->shift == Duration{}; })) return;
  Time first_fixed = never;
  std::map<std::string, Time> first_of_log;
  for (const auto& [source, jobs, name, provenance] : files) {
    Time& first = source->shift ? first_fixed : first_of_log.try_emplace(source->log(), never).first->second;
    for (const JobId job : jobs)
      first = std::min(first, trace.workload.jobs[job].submit + source->shift.value_or(Duration{}));
  }
  JobShifter mover(trace.workload);
  for (const auto& [source, jobs, name, provenance] : files) {
    if (jobs.size() == 0) continue;
    if (first_fixed == never)
      throw InputError("", R"(every trace has shift = "auto")", "Leave it out for the one that the others move to.");
    const Duration shift = source->shift
                               ? *source->shift
                               : std::chrono::ceil<std::chrono::weeks>(first_fixed - first_of_log[source->log()]);
    for (const JobId job : jobs) mover.move(job, shift);
    if (source->shift) continue;
    notes.assume(fmt::format("A trace is moved {} by {}, to begin in the first week of the others (shift).",
                             shift < Duration{} ? "back" : "on", format_duration(std::chrono::abs(shift))));
  }
}

void link_jobs(Trace& trace, std::span<const FileRows> files, std::span<const Condition> conditions, Notes& notes) {
  const auto refers = [](const Request& request) { return request.after != Name{} || request.array_limit > 0; };
  if (conditions.empty() && std::ranges::none_of(trace.workload.jobs.requests, refers)) return;
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<JobId>> logs;
  for (const FileRows& file : files) {
    const std::size_t place = places.try_emplace(file.source->log(), logs.size()).first->second;
    logs.resize(places.size());
    for (const JobId job : file.jobs) logs[place].push_back(job);
  }
  std::int64_t contradicted = 0;
  for (const std::vector<JobId>& log : logs) contradicted += drop_contradicted_dependencies(log, trace.workload);
  if (contradicted > 0) {
    notes.assume(fmt::format("Dependencies are dropped where the record shows that the job did not wait: {}.",
                             format_count(contradicted)));
  }
  JobShifter mover(trace.workload);
  for (std::int64_t round = 0; const std::vector<JobId>& log : logs) {
    trace.dependencies_outside += resolve_conditions(conditions, log, trace.workload, notes);
    if (round++ > 0) mover.renumber(log, round - 1);
  }
  if (logs.size() > 1) notes.assume("Jobs of merged traces have new ids, so that their dependencies stay apart.");
}

}  // namespace joulesim
