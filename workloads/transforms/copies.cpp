#include "workloads/transforms/copies.hpp"

#include <algorithm>
#include <string>

#include "models/dependency_target.hpp"
#include "text/error.hpp"

namespace joulesim {

JobShifter::JobShifter(Workload& workload) : workload_(workload) {
  for (const Job& job : workload.jobs.all) {
    while ((job.id >= id_step_ || job.id <= -id_step_) && id_step_ <= INT64_MAX / 10) id_step_ *= 10;
  }
}

void JobShifter::move(JobId job, Duration shift) {
  JobList& jobs = workload_.jobs;
  Job& own = jobs.all[job];
  own.submit += shift;
  if (own.submit < Time{} || own.submit > latest_time) {
    throw InputError("", "a job would be submitted before 1970 or after 9998",
                     "Give a smaller workload.repeat, or another shift.");
  }
  if (Time& start = workload_.recorded[job].start; start != never) start += shift;
  if (jobs.request(job).begin == Time::min() && jobs.request(job).deadline == never) return;
  const auto [twin, is_new] = moved_.try_emplace({own.request, shift}, RequestId{jobs.requests.size()});
  if (is_new) {
    Request& request = jobs.requests[jobs.requests.add(jobs.request(job))];
    if (request.begin != Time::min()) request.begin += shift;
    if (request.deadline != never) request.deadline += shift;
  }
  own.request = twin->second;
}

Name JobShifter::after_of_copy(Name after, const std::vector<std::int64_t>& copied_ids, std::int64_t offset) {
  std::string ids;
  for (DependencyTarget awaited : parse_dependencies(workload_.jobs.names[after])) {
    if (!std::ranges::binary_search(copied_ids, awaited.id)) continue;
    awaited.id += offset;
    ids += to_text(awaited) + " ";
  }
  return workload_.jobs.names.intern(ids);
}

void JobShifter::renumber(std::span<const JobId> jobs, std::int64_t round) {
  if (round >= INT64_MAX / id_step_ - 1)
    throw InputError("", "the trace's job ids are too large for copies to get new ones", "Number the jobs from 1.");
  const std::int64_t offset = round * id_step_;
  JobList& list = workload_.jobs;
  std::vector<std::int64_t> ids(jobs.size());
  std::ranges::transform(jobs, ids.begin(), [&](JobId job) { return list[job].id; });
  std::ranges::sort(ids);
  std::map<RequestId, RequestId> twins;
  for (const JobId job : jobs) {
    list.all[job].id += offset;
    Request request = list.request(job);
    if (request.after == Name{} && request.array_limit == 0) continue;
    const auto [twin, is_new] = twins.try_emplace(list[job].request, RequestId{list.requests.size()});
    list.all[job].request = twin->second;
    if (!is_new) continue;
    request.after = after_of_copy(request.after, ids, offset);
    if (request.array_limit > 0) request.array += offset;
    list.requests.add(request);
  }
}

void JobShifter::copy(std::span<const JobId> jobs, Duration shift, std::int64_t round) {
  std::vector<JobId> twins;
  for (const JobId original : jobs) {
    twins.push_back(workload_.jobs.all.add(workload_.jobs[original]));
    workload_.recorded.add(workload_.recorded[original]);
    workload_.set_host_list(twins.back(), workload_.host_list(original));
    move(twins.back(), shift);
  }
  renumber(twins, round);
}

}  // namespace joulesim
