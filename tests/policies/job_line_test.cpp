#include "policies/priority/job_line.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tests/random.hpp"

namespace joulesim {
namespace {

JobList random_jobs(Random& random, std::size_t count) {
  JobList jobs;
  for (int cores = 1; cores <= 8; ++cores) jobs.requests.add({.cores = cores});
  while (jobs.all.size() < count) {
    const Job job{.limit = Duration{random.from(1, 50)}, .request = RequestId{random.below(8)}};
    jobs.all.insert(jobs.all.end(), 1 + random.below(4), job);
  }
  return jobs;
}

IdVector<RequestId, Size> sizes_of(const JobList& jobs) {
  IdVector<RequestId, Size> sizes;
  for (const Request& request : jobs.requests) sizes.add({request.cores, {.cores = 1 + request.cores % 3}});
  return sizes;
}

std::vector<JobId> take_some(JobLine& line, const Sieve& sieve, std::size_t most) {
  std::vector<JobId> taken;
  line.rewind();
  for (auto job = line.next(sieve); job && taken.size() < most; job = line.next(sieve)) {
    taken.push_back(*job);
    line.take();
  }
  return taken;
}

TEST(JobLine, GivesWhatAPlainScanWouldAlsoAfterJobsComeBack) {
  Random random(3);
  const JobList jobs = random_jobs(random, 2000);
  const auto sizes = sizes_of(jobs);
  JobLine line(jobs, sizes);
  std::set<JobId> waiting;
  for (int round = 0; round < 400; ++round) {
    for (std::size_t added = random.below(30); added > 0; --added) {
      const std::size_t first = random.below(jobs.all.size() - 5);
      for (std::size_t job = first; job < first + 5; ++job) {
        if (waiting.insert(JobId{job}).second) line.add(JobId{job});
      }
    }
    const Sieve sieve{
        {random.from(1, 8), {.cores = random.from(1, 4)}}, Duration{random.from(0, 50)}, {random.from(0, 4)}};
    const std::size_t most = random.below(200);
    std::vector<JobId> expected;
    for (const JobId job : waiting) {
      if (expected.size() < most && sieve.admits(sizes[jobs[job].request], jobs[job].limit)) expected.push_back(job);
    }
    ASSERT_EQ(take_some(line, sieve, most), expected);
    for (const JobId job : expected) waiting.erase(job);
  }
}

TEST(JobLine, PassesOverTheRestOfAnArrayWhoseFirstTaskStays) {
  JobList jobs;
  jobs.requests.add({});
  jobs.all.assign(1000, {.limit = Duration{1}});
  jobs.all.push_back({.limit = Duration{2}});
  const auto sizes = sizes_of(jobs);
  JobLine line(jobs, sizes);
  for (const JobId job : jobs.all.ids()) line.add(job);
  line.rewind();
  EXPECT_EQ(line.next({}), JobId{0});
  EXPECT_EQ(line.next({}), JobId{1000});
}

}  // namespace
}  // namespace joulesim
