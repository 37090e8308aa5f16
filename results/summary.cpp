#include "results/summary.hpp"

#include <algorithm>

namespace joulesim {
namespace {

// Sums are of microseconds, and exact for as long as they fit in 64 bits.
class Tally {
 public:
  void add(const Job& job, std::int32_t cores, const Recorded& recorded, const JobRecord& record) {
    ++jobs_;
    energy_ += record.energy;
    core_time_ += static_cast<long double>(record.busy.count()) * cores;
    if (record.start == never || job.carried != Carried::no) return;
    waits_.push_back(record.start - job.submit);
    wait_sum_ += static_cast<long double>(waits_.back().count());
    if (recorded.start == never) return;
    ++recorded_starts_;
    recorded_wait_sum_ += static_cast<long double>((recorded.start - job.submit).count());
  }

  void add(const Bill::Share& share) { bill_ = {bill_.cost + share.cost, bill_.carbon_kg + share.carbon_kg}; }

  void add(const Tally& other) {
    jobs_ += other.jobs_;
    energy_ += other.energy_;
    core_time_ += other.core_time_;
    waits_.insert(waits_.end(), other.waits_.begin(), other.waits_.end());
    wait_sum_ += other.wait_sum_;
    recorded_starts_ += other.recorded_starts_;
    recorded_wait_sum_ += other.recorded_wait_sum_;
  }

  UserSummary finish(Name user) { return {user, jobs_, seconds(core_time_), energy_, waits(), bill_}; }

 private:
  static double seconds(long double microseconds) { return static_cast<double>(microseconds / 1e6L); }

  Waits waits() {
    if (waits_.empty()) return {};
    const auto p95 = waits_.begin() + static_cast<std::ptrdiff_t>(place_of_p95(waits_.size()));
    std::ranges::nth_element(waits_, p95);
    return {.mean = seconds(wait_sum_ / waits_.size()),
            .p95 = to_seconds(*p95),
            .max = to_seconds(*std::max_element(p95, waits_.end())),
            .recorded_mean = recorded_starts_ > 0 ? seconds(recorded_wait_sum_ / recorded_starts_) : no_figure};
  }

  std::int64_t jobs_ = 0;
  Joules energy_;
  Bill::Share bill_;
  long double core_time_ = 0;
  std::vector<Duration> waits_;
  long double wait_sum_ = 0;
  std::int64_t recorded_starts_ = 0;
  long double recorded_wait_sum_ = 0;
};

void add_states_and_means(const Workload& workload, const Records& records, Summary& summary) {
  const JobList& jobs = workload.jobs;
  long double core_time = 0;
  long double cycles = 0;
  for (const JobId job : jobs.all.ids()) {
    const JobRecord& record = records.jobs[job];
    switch (record.state) {
      case JobState::done: ++summary.jobs_done; break;
      case JobState::killed: ++summary.jobs_killed; break;
      case JobState::rejected: ++summary.jobs_rejected; break;
      case JobState::unfinished: ++summary.jobs_unfinished; break;
    }
    summary.jobs_carried += jobs[job].carried != Carried::no ? 1 : 0;
    const long double own_core_time = static_cast<long double>(record.busy.count()) * records.cores_of(job, jobs);
    core_time += own_core_time;
    cycles += own_core_time * record.mean_khz;
    if (record.start == never) continue;
    const double cores = records.cores_of(job, jobs);
    if (jobs[job].carried == Carried::no)
      summary.responses.add(cores, to_seconds(record.end - record.start), to_seconds(record.end - jobs[job].submit));
    if (record.state == JobState::done) summary.work_core_seconds += cores * to_seconds(workload.recorded[job].runtime);
  }
  if (core_time > 0) summary.ghz_mean = static_cast<double>(cycles / core_time) / 1e6;
  summary.bounded_slowdown_mean = summary.responses.bounded_slowdown();
}

}  // namespace

Summary summarize(const Cluster& cluster, const Workload& workload, const Records& records,
                  const std::optional<Bill>& bill) {
  const JobList& jobs = workload.jobs;
  // Names are many and users few, so each user gets a small number when first seen.
  IdVector<Name, std::uint32_t> number_of(jobs.names.size());
  std::vector<std::pair<Name, Tally>> users;
  for (const JobId job : jobs.all.ids()) {
    const Name user = jobs.owner(job).user;
    if (number_of[user] == 0) {
      users.emplace_back(user, Tally{});
      number_of[user] = static_cast<std::uint32_t>(users.size());
    }
    Tally& tally = users[number_of[user] - 1].second;
    tally.add(jobs[job], records.cores_of(job, jobs), workload.recorded[job], records.jobs[job]);
    if (bill) tally.add(bill->jobs[job]);
  }

  Summary summary;
  Tally everyone;
  for (auto& [user, tally] : users) {
    everyone.add(tally);
    summary.users.push_back(std::exchange(tally, {}).finish(user));
  }
  std::ranges::sort(summary.users, {}, [&](const UserSummary& row) { return jobs.names[row.user]; });

  const UserSummary all = everyone.finish({});
  summary.jobs = all.jobs;
  summary.core_seconds = all.core_seconds;
  summary.waits = all.waits;
  summary.makespan = records.last_end - records.first_submit;
  if (summary.makespan > Duration{}) {
    summary.utilization = summary.core_seconds / (static_cast<double>(cluster.cores()) * to_seconds(summary.makespan));
  }
  add_states_and_means(workload, records, summary);
  return summary;
}

}  // namespace joulesim
