#include "workloads/cleaning/stray_records.hpp"

#include <algorithm>
#include <optional>

namespace joulesim {
namespace {

constexpr std::int64_t records_per_stray = 1000;  // A stray period holds at most one record in this many.
// Without a recorded start, a run time is no timestamp, unless it is so long that it must come from one.
constexpr Duration impossible_runtime = 5 * one_year;

template <class Visit>
void for_timestamps(const Workload& workload, std::span<const IdRange<JobId>> log, Visit visit) {
  for (const IdRange<JobId> file : log) {
    for (const JobId job : file) {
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
std::vector<Period> periods_of(const Workload& workload, std::span<const IdRange<JobId>> log) {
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

}  // namespace

std::vector<StrayRecord> find_stray_records(const Workload& workload, std::span<const IdRange<JobId>> log) {
  std::vector<Period> periods = periods_of(workload, log);
  if (periods.size() < 2) return {};
  const auto period_at = [&](Time time) -> Period& {
    return *std::ranges::lower_bound(periods, time, {}, &Period::last);
  };
  for_timestamps(workload, log, [&](JobId job, const char*, Time time) {
    if (Period& period = period_at(time); std::exchange(period.last_counted, job) != job) ++period.records;
  });
  std::int64_t all = 0;
  for (const IdRange<JobId> file : log) all += file.size();
  const std::int64_t main = std::ranges::max(periods, {}, &Period::records).records;
  const std::int64_t most = std::min(main - 1, std::max<std::int64_t>(1, all / records_per_stray));
  std::vector<StrayRecord> strays;
  for_timestamps(workload, log, [&](JobId job, const char* field, Time time) {
    if (period_at(time).records <= most && (strays.empty() || strays.back().job != job))
      strays.push_back({job, field, time});
  });
  // Records that are scattered over the years have no "rest" to stray from.
  if (std::ssize(strays) > most && (2 * main < all || std::ssize(strays) > main)) strays.clear();
  return strays;
}

}  // namespace joulesim
