#include "workloads/transforms/copies.hpp"

#include <algorithm>
#include <string>

#include "models/text/error.hpp"
#include "models/text/parse.hpp"

namespace joulesim {

Mover::Mover(Workload& workload) : workload_(workload) {
  for (const Job& job : workload.jobs.all) {
    while ((job.id >= id_step_ || job.id <= -id_step_) && id_step_ <= INT64_MAX / 10) id_step_ *= 10;
  }
}

void Mover::move(JobId job, Duration shift) {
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

Name Mover::after_of_copy(Name after, const std::vector<std::int64_t>& copied_ids, std::int64_t offset) {
  std::string ids;
  for (const std::string_view word : split(workload_.jobs.names[after], id_separators)) {
    const std::int64_t id = parse_integer(word).value_or(0);
    if (std::ranges::binary_search(copied_ids, id)) ids += std::to_string(id + offset) + " ";
  }
  return workload_.jobs.names.intern(ids);
}

void Mover::copy(std::span<const JobId> jobs, Duration shift, std::int64_t round) {
  if (round >= INT64_MAX / id_step_ - 1)
    throw InputError("", "the trace's job ids are too large for copies to get new ones", "Number the jobs from 1.");
  const std::int64_t offset = round * id_step_;
  JobList& list = workload_.jobs;
  std::vector<std::int64_t> ids;
  for (const JobId original : jobs) {
    const JobId twin = list.all.add(list[original]);
    workload_.recorded.add(workload_.recorded[original]);
    list.all[twin].id += offset;
    move(twin, shift);
    Request request = list.request(twin);
    if (request.after == Name{}) continue;
    if (ids.empty()) {
      for (const JobId job : jobs) ids.push_back(list[job].id);
      std::ranges::sort(ids);
    }
    request.after = after_of_copy(request.after, ids, offset);
    list.all[twin].request = list.requests.add(request);
  }
}

}  // namespace joulesim
