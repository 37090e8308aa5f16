#include <gtest/gtest.h>

#include <map>
#include <set>

#include "models/state/index_set.hpp"
#include "models/state/timeline.hpp"
#include "tests/random.hpp"

namespace joulesim {
namespace {

void flip_a_range(IndexSet& ours, std::set<std::size_t>& theirs, std::size_t first, std::size_t most) {
  const bool members = theirs.contains(first);
  std::size_t last = first;
  for (; last < first + most && theirs.contains(last) == members; ++last) {
    if (theirs.erase(last) == 0) theirs.insert(last);
  }
  members ? ours.erase(first, last) : ours.insert(first, last);
}

TEST(IndexSet, AgreesWithTheStandardSet) {
  constexpr std::size_t size = 20'000;  // Several words of the upper level.
  Random random(1);
  IndexSet ours;
  std::set<std::size_t> theirs;
  for (int step = 0; step < 3000; ++step) {
    flip_a_range(ours, theirs, random.below(size), 1 + random.below(200));
    const std::size_t probe = random.below(size + 500);
    const auto above = theirs.lower_bound(probe);
    std::size_t hole = probe;
    while (hole < probe + 150 && theirs.contains(hole)) ++hole;
    ASSERT_EQ(ours.next(probe), above == theirs.end() ? IndexSet::none : *above);
    ASSERT_EQ(ours.previous(probe), above == theirs.begin() ? IndexSet::none : *std::prev(above));
    ASSERT_EQ(ours.end_of_run(probe, probe + 150), hole);
  }
}

Timeline::Release count_afresh(const RunningJobs& runs, std::size_t jobs, std::int64_t wanted) {
  std::map<Time, std::int64_t> cores;
  for (std::size_t job = 0; job < jobs; ++job) {
    if (const RunningJob* run = runs.find(JobId{job})) cores[run->expected_end] += run->allocation.front().held.cores;
  }
  std::int64_t released = 0;
  for (const auto& [time, count] : cores) {
    released += count;
    if (released >= wanted) return {time, released};
  }
  return {never, released};
}

TEST(Timeline, ItsRunningSearchEqualsAFreshCount) {
  constexpr std::size_t jobs = 40;
  Random random(2);
  RunningJobs runs(jobs);
  Timeline timeline;
  for (int step = 0; step < 5000; ++step) {
    const JobId job{random.below(jobs)};
    if (const joulesim::RunningJob* running = runs.find(job)) {
      timeline.remove(*running);
      runs.remove(*running);
    } else {
      joulesim::RunningJob& run = runs.add(job);
      run.expected_end = Time{Duration{random.from(0, 25)}};
      run.allocation = {{.hosts = {HostId{0}, HostId{1}}, .held = HostResources({.cores = random.from(1, 8)})}};
      timeline.add(run);
    }
    const int wanted = random.from(1, 110);
    const Timeline::Release expected = count_afresh(runs, jobs, wanted);
    const Timeline::Release found = timeline.first_release_of(wanted);
    ASSERT_EQ(found.time, expected.time);
    ASSERT_EQ(found.cores, expected.cores);
  }
}

TEST(Timeline, RunsThatNoSearchHasReachedCountOnceOneDoes) {
  constexpr std::size_t jobs = 400;
  Random random(3);
  RunningJobs runs(jobs);
  Timeline timeline;
  std::size_t listed = 0;
  for (int now = 0; now < 20'000; ++now) {
    const JobId job{random.below(jobs)};
    if (const joulesim::RunningJob* running = runs.find(job)) {
      timeline.remove(*running);
      runs.remove(*running);
    } else {
      joulesim::RunningJob& run = runs.add(job);
      run.expected_end = Time{Duration{now / 10 + random.from(0, 300)}};
      run.allocation = {{.hosts = {HostId{0}, HostId{1}}, .held = HostResources({.cores = random.from(1, 8)})}};
      timeline.add(run);
    }
    if (random.below(20) > 0) continue;
    const int wanted = random.from(1, 100);
    const Timeline::Release expected = count_afresh(runs, jobs, wanted);
    const Timeline::Release found = timeline.first_release_of(wanted);
    ASSERT_EQ(std::pair(found.time, found.cores), std::pair(expected.time, expected.cores));
  }
  for (const auto& [end, step] : timeline.steps()) listed += step.running.size();
  EXPECT_EQ(listed, runs.size());
}

}  // namespace
}  // namespace joulesim
