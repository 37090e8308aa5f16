#include "workloads/cleaning/cleaning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "models/job.hpp"
#include "text/error.hpp"
#include "text/format.hpp"
#include "workloads/transforms/select.hpp"

namespace joulesim {
namespace {

// Finds the records with a timestamp that lies over a year from the rest, such as a date in 1970 or 2200.
struct OutlierRecord {
  JobId job;
  const char* field = "";  // For messages, as in "submit time".
  Time time;
};

constexpr std::int64_t records_per_outlier = 1000;  // An outlier period holds at most one record in this many.
// Without a recorded start, a run time is no timestamp, unless it is so long that it must come from one.
constexpr Duration impossible_runtime = 5 * one_year;

template <class Visit>
void for_timestamps(const Workload& workload, std::span<const LogFile> log, Visit visit) {
  for (const LogFile& file : log) {
    for (const JobId job : file.jobs) {
      const Time submit = workload.jobs[job].submit;
      const Recorded& recorded = workload.recorded[job];
      visit(job, "submit time", submit);
      if (const Time begin = workload.jobs.request(job).begin; begin > submit) visit(job, "begin time", begin);
      if (recorded.start != never) visit(job, "start", recorded.start);
      if (recorded.start != never || recorded.runtime >= impossible_runtime)
        visit(job, "end", recorded.start_or(submit) + recorded.runtime);
    }
  }
}

struct Period {
  Time first = never;
  Time last = Time::min();
  std::int64_t records = 0;
  std::optional<JobId> last_counted;
};

// No pause of over a year fits within a year, so each year's first and last timestamp are enough, and no sort is
// needed.
std::vector<Period> periods_of(const Workload& workload, std::span<const LogFile> log) {
  std::vector<Period> years;
  for_timestamps(workload, log, [&](JobId, const char*, Time time) {
    const auto number = static_cast<std::size_t>(std::max(time, Time{}).time_since_epoch() / one_year);
    if (number >= years.size()) years.resize(number + 1);
    years[number].first = std::min(years[number].first, time);
    years[number].last = std::max(years[number].last, time);
  });
  std::vector<Period> periods;
  for (const Period& year : years) {
    if (year.first == never) continue;
    if (periods.empty() || year.first - periods.back().last > one_year) periods.push_back(year);
    periods.back().last = year.last;
  }
  return periods;
}

// `log` holds one site's files, ascending. Gaps of over a year split the timestamps into periods. A period is an
// outlier if only one record, or at most 0.1% of all records, has a timestamp in it. If the outlier periods together
// exceed that bound, they are reported only if one main period has at least half of all records.
std::vector<OutlierRecord> find_outlier_records(const Workload& workload, std::span<const LogFile> log) {
  std::vector<Period> periods = periods_of(workload, log);
  if (periods.size() < 2) return {};
  const auto period_at = [&](Time time) -> Period& {
    return *std::ranges::lower_bound(periods, time, {}, &Period::last);
  };
  for_timestamps(workload, log, [&](JobId job, const char*, Time time) {
    if (Period& period = period_at(time); std::exchange(period.last_counted, job) != job) ++period.records;
  });
  std::int64_t all = 0;
  for (const LogFile& file : log) all += file.jobs.size();
  const std::int64_t main = std::ranges::max(periods, {}, &Period::records).records;
  const std::int64_t most = std::min(main - 1, std::max<std::int64_t>(1, all / records_per_outlier));
  std::vector<OutlierRecord> outliers;
  for_timestamps(workload, log, [&](JobId job, const char* field, Time time) {
    if (period_at(time).records <= most && (outliers.empty() || outliers.back().job != job))
      outliers.push_back({job, field, time});
  });
  // If the records are scattered over the years, there is no main period, and so there are no outliers.
  if (std::ssize(outliers) > most && (2 * main < all || std::ssize(outliers) > main)) outliers.clear();
  return outliers;
}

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

  void skip_outliers(std::span<const LogFile> log, const IdVector<JobId, std::uint32_t>& lines,
                     const ReadOptions& options) {
    for (const auto& [job, field, time] : find_outlier_records(trace_.workload, log)) {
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

void count_damage(const Damage& damage, const std::string& where, bool strict, const TraceSource& source,
                  FileReport& file, Notes& notes) {
  constexpr std::int64_t most_shown = 5;
  if (!damage.remedy.empty()) throw InputError(where, damage.detail, std::string(damage.remedy));
  if (strict || source.strict) {
    throw InputError(where, "damaged record: " + damage.detail,
                     source.strict ? "Mend it." : "Mend it, or leave out --strict to skip it.");
  }
  ++file.skipped[damage.reason];
  if (++file.damaged <= most_shown) notes.warn(where + ": skipped: " + damage.detail + ".");
}

void clean_trace(Trace& trace, std::span<FileRows> files, std::vector<Condition>& conditions,
                 IdVector<JobId, std::uint32_t> lines, const ReadOptions& options, Notes& notes) {
  Cleaner cleaner(trace, files, notes);
  for (const auto& [name, log] : logs_of(files)) cleaner.skip_copies(log);
  cleaner.close_gaps(conditions, lines);  // Drop copies first: an outlier that appears twice could pass as normal.
  for (const auto& [name, log] : logs_of(files)) cleaner.skip_outliers(log, lines, options);
  cleaner.close_gaps(conditions, lines);
}

}  // namespace joulesim
