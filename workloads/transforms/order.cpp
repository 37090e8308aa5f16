#include "workloads/transforms/order.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace joulesim {
namespace {

template <class Value>
void reorder(IdVector<JobId, Value>& values, const std::vector<JobId>& order) {
  IdVector<JobId, Value> sorted;
  sorted.reserve(order.size());
  for (const JobId job : order) sorted.push_back(values[job]);
  values = std::move(sorted);
}

}  // namespace

void sort_by_submit(Workload& workload) {
  IdVector<JobId, Job>& jobs = workload.jobs.all;
  if (std::ranges::is_sorted(jobs, {}, &Job::submit)) return;
  std::vector<JobId> order(jobs.size());
  std::iota(order.begin(), order.end(), JobId{});
  std::ranges::stable_sort(order, {}, [&](JobId job) { return jobs[job].submit; });
  reorder(jobs, order);
  reorder(workload.recorded, order);
}

void shake_submits(Workload& workload, Shake shake) {
  IdVector<JobId, Job>& jobs = workload.jobs.all;
  const Job first = jobs.front();
  const Time last = jobs.back().submit;
  const auto most = static_cast<std::uint64_t>(shake.most / std::chrono::seconds{1});
  for (const JobId id : jobs.ids()) {
    Job& job = jobs[id];
    if ((job.id == first.id && job.submit == first.submit) || job.carried != Carried::no) continue;
    const std::array<std::int64_t, 2> key{job.id, job.submit.time_since_epoch().count()};
    const std::uint64_t draw = XXH3_64bits_withSeed(key.data(), sizeof key, shake.seed) % (2 * most + 1);
    const std::chrono::seconds step{static_cast<std::int64_t>(draw) - static_cast<std::int64_t>(most)};
    const Duration moved = std::clamp<Time>(job.submit + step, first.submit, last) - job.submit;
    job.submit += moved;
    if (Time& start = workload.recorded[id].start; start != never) start += moved;  // The recorded wait stays.
  }
  sort_by_submit(workload);
}

}  // namespace joulesim
