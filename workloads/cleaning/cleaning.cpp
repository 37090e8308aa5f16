#include "workloads/cleaning/cleaning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/text/format.hpp"
#include "workloads/cleaning/damage.hpp"
#include "workloads/cleaning/stray_records.hpp"
#include "workloads/transforms/select.hpp"

namespace joulesim {
namespace {

class Cleaner {
 public:
  Cleaner(Trace& trace, std::span<FileRows> files, Notes& notes) : trace_(trace), files_(files), notes_(notes) {}

  void skip_copies(std::span<const LogFile> log) {
    std::map<std::size_t, std::pair<std::int64_t, Duration>> in_wrong_zone;
    for (const auto& [job, offset] : find_copied_jobs(trace_.workload, log)) {
      ++trace_.files[file_of(job)].skipped["duplicate"];
      drop(job);
      if (offset == Duration{}) continue;
      auto& [count, any_offset] = in_wrong_zone[file_of(job)];
      ++count;
      any_offset = offset;
    }
    for (const auto& [file, found] : in_wrong_zone) {
      notes_.warn(fmt::format(
          "{} repeats {} of another file, with times that are {} {}. Each counts once. Set timezone to the site's, or "
          "the times of any other job in it are off by as much.",
          files_[file].name, format_count(found.first, "job"), format_duration(std::chrono::abs(found.second)),
          found.second > Duration{} ? "later" : "earlier"));
    }
  }

  void skip_strays(std::span<const LogFile> log, const IdVector<JobId, std::uint32_t>& lines,
                   const ReadOptions& options) {
    std::vector<IdRange<JobId>> ranges(log.size());
    std::ranges::transform(log, ranges.begin(), &LogFile::jobs);
    for (const auto& [job, field, time] : find_stray_records(trace_.workload, ranges)) {
      const FileRows& file = files_[file_of(job)];
      const Damage damage{"stray timestamp", fmt::format("its {} is a stray timestamp: {} is over a year from the rest",
                                                         field, options.zone.iso(time))};
      count_damage(damage, fmt::format("{}:{}", file.name, lines[job]), options.strict, *file.source,
                   trace_.files[file_of(job)], notes_);
      drop(job);
    }
  }

  // Removes what was skipped so far.
  void close_gaps(std::vector<Condition>& conditions, IdVector<JobId, std::uint32_t>& lines) {
    if (dropped_.empty()) return;
    std::ranges::sort(dropped_);
    const auto stays = [&](JobId job) { return !std::ranges::binary_search(dropped_, job); };
    const auto moved = [&](JobId job) {
      return JobId{job.value - static_cast<std::size_t>(std::ranges::lower_bound(dropped_, job) - dropped_.begin())};
    };
    for (const JobId job : lines.ids()) {
      if (stays(job)) lines[moved(job)] = lines[job];
    }
    keep_jobs(trace_.workload, stays);
    lines.resize(trace_.workload.jobs.all.size());
    std::erase_if(conditions, [&](const Condition& condition) { return !stays(condition.job); });
    for (Condition& condition : conditions) condition.job = moved(condition.job);
    std::erase_if(trace_.host_uses, [&](const HostUse& use) { return !stays(use.job); });
    for (HostUse& use : trace_.host_uses) use.job = moved(use.job);
    for (FileRows& file : files_) file.jobs = {moved(file.jobs.first), moved(file.jobs.last)};
    dropped_.clear();
  }

 private:
  [[nodiscard]] std::size_t file_of(JobId job) const {
    const auto file = std::ranges::upper_bound(files_, job, {}, [](const FileRows& any) { return any.jobs.last; });
    return static_cast<std::size_t>(file - files_.begin());
  }

  void drop(JobId job) {
    --trace_.files[file_of(job)].jobs;
    dropped_.push_back(job);
  }

  Trace& trace_;
  std::span<FileRows> files_;
  Notes& notes_;
  std::vector<JobId> dropped_;
};

std::map<std::string, std::vector<LogFile>> logs_of(std::span<const FileRows> files) {
  std::map<std::string, std::vector<LogFile>> logs;
  for (const FileRows& file : files) logs[file.source->log()].push_back({file.jobs, file.provenance});
  return logs;
}

}  // namespace

void clean_trace(Trace& trace, std::span<FileRows> files, std::vector<Condition>& conditions,
                 IdVector<JobId, std::uint32_t> lines, const ReadOptions& options, Notes& notes) {
  Cleaner cleaner(trace, files, notes);
  for (const auto& [name, log] : logs_of(files)) cleaner.skip_copies(log);
  cleaner.close_gaps(conditions, lines);  // A stray record and its copy would vouch for each other.
  for (const auto& [name, log] : logs_of(files)) cleaner.skip_strays(log, lines, options);
  cleaner.close_gaps(conditions, lines);
}

}  // namespace joulesim
