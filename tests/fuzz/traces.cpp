// Traces of each format, and the conditions by which their jobs wait.
#include <algorithm>

#include "tests/fuzz/targets.hpp"
#include "text/error.hpp"
#include "workloads/dependencies/graph.hpp"
#include "workloads/formats.hpp"
#include "workloads/infer_hosts.hpp"
#include "workloads/recorded_hosts.hpp"

namespace joulesim::fuzz {
namespace {

using namespace std::chrono_literals;

const ReadOptions& options() {
  static const ReadOptions all_that_is_optional{.zone = TimeZone::named("Europe/Berlin").value(),
                                                .resources = {"fluent"},
                                                .on_record = [](std::span<const Property>) {}};
  return all_that_is_optional;
}

void check(const Trace& trace) {
  const FileReport& file = trace.files.front();
  std::int64_t skipped = 0;
  for (const auto& [reason, count] : file.skipped) skipped += count;
  require(file.jobs + skipped == file.records, "each record is a job or is skipped");
  const JobList& jobs = trace.workload.jobs;
  if (jobs.all.empty()) throw InputError("it has no job");
  require(std::ranges::is_sorted(jobs.all, {}, &Job::submit), "jobs are in order");
  for (const JobId job : jobs.all.ids()) {
    const Recorded& recorded = trace.workload.recorded[job];
    require(jobs.request(job).cores > 0, "a job has cores");
    require(recorded.runtime >= 0s && recorded.runtime <= longest_duration, "a run time is in range");
    require(jobs[job].limit >= 0s && jobs[job].limit <= longest_duration, "a limit is in range");
    require(recorded.start >= jobs[job].submit, "no job starts before its submit");
  }
  RecordedHosts hosts(trace.workload);
  for (const JobId job : jobs.all.ids()) {
    for (const RecordedHosts::Share& share : hosts.of(job).shares) require(share.slots >= 0, "slots are counted");
  }
  Notes notes;
  review_dependencies(jobs, trace.dependencies_outside, notes);
  require(!infer_hosts(trace).pools.empty(), "hosts are inferred");
}

}  // namespace

void trace_of_format(const Format& format, std::string_view input) {
  const TraceSource source{path_of_file_with(input)};
  Notes notes;
  Collector out(options(), 2, notes);
  Lines lines(source.path);
  out.begin_file(source, lines.name());
  format.read(lines, out);
  out.end_file({});
  check(out.finish());
}

void any_trace(std::string_view input) {
  const TraceSource source{path_of_file_with(input)};
  Notes notes;
  check(read_traces({&source, 1}, options(), notes));
}

void conditions(std::string_view input) {
  const TraceSource source;
  Notes notes;
  Collector out(options(), 1, notes);
  out.begin_file(source, "jobs");
  for (std::int32_t row = 0; row < 6; ++row) {
    const Time submit{1h * (row / 2)};
    JobDraft job{.id = 1 + row / 2,
                 .task = row % 2,
                 .submit = submit,
                 .recorded = {.runtime = 1min, .start = submit},
                 .name = row < 2 ? "prep" : "solve",
                 .condition = row == 5 ? input : ""};
    out.record(row, [&] { out.add(job); });
  }
  out.end_file({});
  check(out.finish());
  if (!notes.warnings.empty()) throw InputError("it does not parse");
}

}  // namespace joulesim::fuzz
