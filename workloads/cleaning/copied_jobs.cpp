#include "workloads/cleaning/copied_jobs.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>

#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr std::int64_t zone_step = 900;             // In seconds. Any two time zones differ by a multiple of it.
constexpr std::int64_t widest_offset = 26 * 3600L;  // From UTC-12 to UTC+14.

// The submit time, start and end, in whole seconds.
using Times = std::array<std::int64_t, 3>;

Times times_of(const Workload& workload, JobId job) {
  const auto seconds = [](Time time) { return time.time_since_epoch() / std::chrono::seconds{1}; };
  const Time start = workload.recorded[job].start_or(workload.jobs[job].submit);
  return {seconds(workload.jobs[job].submit), seconds(start), seconds(start + workload.recorded[job].runtime)};
}

struct Entry {
  std::uint64_t key = 0;  // A hash of what two copies share in any zone.
  std::int64_t submit = 0;
  const LogFile* file = nullptr;
  JobId job;

  [[nodiscard]] auto place() const { return std::pair(key, submit); }
};

Entry entry_of(const Workload& workload, const LogFile& file, JobId job) {
  const auto [submit, start, end] = times_of(workload, job);
  const std::array<std::int64_t, 6> words{
      workload.jobs[job].id, workload.jobs[job].task, workload.jobs.request(job).cores,
      submit % zone_step,    start % zone_step,       end % zone_step};
  return {XXH3_64bits(words.data(), sizeof words), submit, &file, job};
}

// As `export --anonymize` names users.
bool is_pseudonym(std::string_view user) { return user.starts_with("user") && parse_integer(user.substr(4)); }

bool is_copy_of(const Workload& workload, const Entry& copy, const Entry& original) {
  const Provenance own = copy.file->provenance;
  const Provenance other = original.file->provenance;
  if (std::pair(other, original.file) >= std::pair(own, copy.file) || other == Provenance::table_without_ids)
    return false;
  const Name user = workload.jobs.owner(copy.job).user;
  const Name other_user = workload.jobs.owner(original.job).user;
  const auto is_anonymized = [&](Provenance provenance, Name name) {
    return provenance == Provenance::table && is_pseudonym(workload.jobs.names[name]);
  };
  if (user != other_user && !is_anonymized(own, user) && !is_anonymized(other, other_user)) return false;
  const std::int64_t most = own == Provenance::local_times || other == Provenance::local_times ? widest_offset : 0;
  return std::ranges::equal(times_of(workload, copy.job), times_of(workload, original.job),
                            [&](std::int64_t a, std::int64_t b) { return std::abs(a - b) <= most; });
}

std::vector<CopiedJob> recorded_copies(const Workload& workload, std::span<const LogFile> log) {
  std::vector<Entry> entries;
  for (const LogFile& file : log) {
    if (file.provenance == Provenance::simulated) continue;
    for (const JobId job : file.jobs) entries.push_back(entry_of(workload, file, job));
  }
  std::ranges::sort(entries, {}, &Entry::place);
  std::vector<CopiedJob> copies;
  auto near = entries.begin();
  for (const Entry& entry : entries) {
    while (near->place() < std::pair(entry.key, entry.submit - widest_offset)) ++near;
    for (auto other = near;
         other != entries.end() && other->place() <= std::pair(entry.key, entry.submit + widest_offset); ++other) {
      if (!is_copy_of(workload, entry, *other)) continue;
      copies.push_back({entry.job, std::chrono::seconds{entry.submit - other->submit}});
      break;
    }
  }
  return copies;
}

void add_simulated_copies(const Workload& workload, std::span<const LogFile> log, std::vector<CopiedJob>& copies) {
  const auto key_of = [&](JobId job) {
    return std::pair(std::chrono::round<std::chrono::seconds>(workload.jobs[job].submit),
                     workload.jobs.request(job).cores);
  };
  std::map<decltype(key_of({})), std::int64_t> known;
  for (const LogFile& file : log) {
    if (file.provenance == Provenance::simulated) continue;
    for (const JobId job : file.jobs) ++known[key_of(job)];
  }
  for (const CopiedJob& copy : copies) --known[key_of(copy.job)];
  for (const LogFile& file : log) {
    if (file.provenance != Provenance::simulated) continue;
    decltype(known) own;
    for (const JobId job : file.jobs) {
      const std::int64_t count = ++own[key_of(job)];
      std::int64_t& before = known[key_of(job)];
      if (count <= before) copies.push_back({job});
      before = std::max(before, count);
    }
  }
}

}  // namespace

std::vector<CopiedJob> find_copied_jobs(const Workload& workload, std::span<const LogFile> log) {
  const auto count = [&](Provenance provenance) { return std::ranges::count(log, provenance, &LogFile::provenance); };
  // The readers of accounting leave out each other's repeats as they read.
  if (log.size() < 2 || count(Provenance::accounting) == std::ssize(log)) return {};
  std::vector<CopiedJob> copies = recorded_copies(workload, log);
  if (count(Provenance::simulated) > 0) add_simulated_copies(workload, log, copies);
  return copies;
}

}  // namespace joulesim
