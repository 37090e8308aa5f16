#include "policies/priority/sorted_queue.hpp"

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

class Line : public testing::Test {
 protected:
  SortedQueue& begin() {
    sizes = sizes_of(jobs);
    return line.emplace(state.emplace(cluster, jobs, tags), sizes);
  }

  Cluster cluster{{Pool{}}};
  TagStore tags;
  JobList jobs;
  IdVector<RequestId, Size> sizes;
  std::optional<State> state;
  std::optional<SortedQueue> line;
};

// The parameter is whether jobs are ranked by their limit.
class RandomLine : public Line, public testing::WithParamInterface<bool> {
 protected:
  using Entry = std::pair<double, JobId>;

  [[nodiscard]] Entry entry(JobId job) const { return {GetParam() ? to_seconds(jobs[job].limit) : 0, job}; }

  void add_and_remove_some() {
    for (std::size_t added = random.below(30); added > 0; --added) {
      const std::size_t first = random.below(jobs.all.size() - 5);
      for (const JobId job : IdRange<JobId>{JobId{first}, JobId{first + 5}}) {
        if (waiting.insert(entry(job)).second) line->add(job, entry(job).first);
      }
      const JobId gone{random.below(jobs.all.size())};
      if (waiting.erase(entry(gone)) > 0) line->take(gone, entry(gone).first);
    }
  }

  Random random{3};
  std::set<Entry> waiting;
};

TEST_P(RandomLine, GivesWhatAPlainScanWouldWhileJobsComeAndGo) {
  jobs = random_jobs(random, 2000);
  begin();
  for (int round = 0; round < 400; ++round) {
    add_and_remove_some();
    const QueueFilter filter{
        {random.from(1, 8), {.cores = random.from(1, 4)}}, Duration{random.from(0, 50)}, {random.from(0, 4)}, true};
    line->rewind();
    for (const auto& [rank, job] : std::set(waiting)) {
      if (!filter.admits(sizes[jobs[job].request], jobs[job].limit)) continue;
      ASSERT_EQ(line->next(filter), job);
      if (random.below(2) == 0) continue;
      line->take(job, rank);
      waiting.erase({rank, job});
    }
    ASSERT_EQ(line->next(filter), std::nullopt);
  }
}

INSTANTIATE_TEST_SUITE_P(Ranked, RandomLine, testing::Bool());

TEST_F(Line, PassesOverTheRestOfAnArrayWhoseFirstTaskStays) {
  jobs.requests.add({});
  jobs.all.assign(1000, {.limit = Duration{1}});
  jobs.all.push_back({.limit = Duration{2}});
  begin();
  for (const JobId job : jobs.all.ids()) line->add(job);
  line->rewind();
  EXPECT_EQ(line->next({}), JobId{0});
  EXPECT_EQ(line->next({}), JobId{1000});
}

}  // namespace
}  // namespace joulesim
