// The availability profile and its counters, against arithmetic and against a count of every second.
#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "models/state/state.hpp"
#include "tests/random.hpp"

namespace joulesim {
namespace {

Duration secs(int count) { return std::chrono::seconds{count}; }
Time second(int count) { return Time{secs(count)}; }

TEST(StepFunction, AgreesWithAnArrayOfItsValues) {
  constexpr int keys = 1500;
  Random random(1);
  StepFunction<int> function;
  std::vector<std::int64_t> values(keys);
  for (int round = 0; round < 6000; ++round) {
    const int key = random.from(1, keys - 1);
    const auto at = values.begin() + key;
    const std::int64_t change = round % 3000 < 1500 ? random.from(-3, 3) : *(at - 1) - *at;
    function.add_from(key, change);
    std::for_each(at, values.end(), [&](std::int64_t& value) { value += change; });

    const int from = random.from(0, keys - 1);
    const int bound = random.from(from + 1, keys);
    const std::int64_t level = values[random.below(keys)];
    const bool above = random.below(2) == 0;
    const auto expected = std::find_if(values.begin() + from, values.begin() + bound,
                                       [&](std::int64_t value) { return (value > level) == above; });
    StepFunction<int>::Cursor cursor(function, from);
    const bool found = above ? cursor.seek_above(level, bound) : cursor.seek_at_most(level, bound);
    ASSERT_EQ(found ? cursor.at() : bound, expected - values.begin());
    ASSERT_TRUE(!found || cursor.value() == *expected);
  }
}

TEST(Counter, AStartMovesBehindEveryDipThatItWouldMeet) {
  Counter counter({.lowest = 10});
  counter.use(Time::min(), second(100), 6);
  counter.use(second(150), second(200), 8);
  EXPECT_EQ(counter.earliest(4, secs(150), second(0)), second(0));
  EXPECT_EQ(counter.earliest(5, secs(50), second(0)), second(100));
  EXPECT_EQ(counter.earliest(5, secs(51), second(0)), second(200));
  EXPECT_EQ(counter.earliest(5, secs(51), second(0), second(199)), never);
  EXPECT_EQ(counter.earliest(11, secs(1), second(0)), never);
}

TEST(Counter, ASearchUnderAWeeklyCapacityEnds) {
  constexpr Duration day = std::chrono::days{1};
  const auto by_day = [&](Time time) {
    const auto number = time.time_since_epoch() / day;
    return Capacity::Span{number % 7 < 5 ? 1 : 2, Time{day * (number + 1)}};
  };
  const Counter counter({.lowest = 1, .varying = by_day, .is_weekly = true});
  EXPECT_EQ(counter.earliest(2, 2 * day, Time{}), Time{5 * day});
  EXPECT_EQ(counter.earliest(2, 2 * day + secs(1), Time{}), never);
  EXPECT_EQ(counter.earliest(1, endless, Time{}), Time{});
}

// Jobs that each need cores and memory on one host, and perhaps licences.
class Profile : public testing::Test {
 protected:
  static constexpr int hosts = 3;
  static constexpr int cores = 4;
  static constexpr int bytes = 8;
  static constexpr int licences = 3;

  struct Use {
    int from = 0;
    int to = 0;
    HostId host;
    int cores = 0;
    int bytes = 0;
    int licences = 0;
  };

  static JobList blank_jobs() {
    JobList jobs;
    jobs.requests.add({});
    jobs.owners.add({});
    jobs.all.resize(4000);
    return jobs;
  }

  Need need_for(const Use& use) {
    const Request request{.cores = use.cores, .hosts = 1, .memory_per_host = Bytes{use.bytes}};
    const Duration length = secs(use.to - use.from);
    return {next_job = next_job + 1,
            &demands.emplace_back(request, cluster),
            length,
            length,
            {{licence, use.licences, length}}};
  }

  const RunningJob& start(const Use& use) {
    RunningJob& run = state.running.add(next_job = next_job + 1);
    run.start = second(use.from);
    run.expected_end = second(use.to);
    run.allocation = {{.hosts = {use.host, use.host + 1}, .held = HostResources({use.cores, 0, Bytes{use.bytes}})}};
    state.free_resources.take(run.allocation);
    profile.add(run);
    profile.hold(run, {licence, use.licences}, never, true);
    return run;
  }

  void end(const RunningJob& run) {
    profile.remove(run);
    state.free_resources.release(run.allocation);
    state.running.remove(run);
  }

  static bool fits_beside(const Use& use, const std::map<JobId, Use>& others) {
    for (int time = use.from; time < use.to; ++time) {
      Use all = use;
      for (const auto& [job, other] : others) {
        if (time < other.from || time >= other.to) continue;
        all.licences += other.licences;
        all.cores += other.host == use.host ? other.cores : 0;
        all.bytes += other.host == use.host ? other.bytes : 0;
      }
      if (all.cores > cores || all.bytes > bytes || all.licences > licences) return false;
    }
    return true;
  }

  static int first_fit(Use use, const std::map<JobId, Use>& others) {
    for (;; ++use.from, ++use.to) {
      for (use.host = HostId{}; use.host.value < hosts; ++use.host) {
        if (fits_beside(use, others)) return use.from;
      }
    }
  }

  Time earliest(const Use& use) {
    const auto run = profile.earliest(need_for(use), second(use.from));
    return run ? run->start : never;
  }

  Cluster cluster{{Pool{.count = hosts, .cores = cores, .memory = Bytes{bytes}}}};
  TagStore tags;
  JobList jobs = blank_jobs();
  State state{cluster, jobs, tags};
  AvailabilityProfile& profile = state.profile;
  ConsumableId licence = profile.add_consumable({.lowest = licences});
  std::deque<Demand> demands;
  JobId next_job;
};

TEST_F(Profile, AJobWaitsForTheLaterOfItsHostAndItsLicences) {
  start({0, 10, HostId{0}, 4, 1, 0});
  start({0, 30, HostId{1}, 1, 8, 2});
  start({0, 20, HostId{2}, 2, 1, 0});
  EXPECT_EQ(earliest({.to = 5, .cores = 2, .bytes = 1}), second(0));
  EXPECT_EQ(earliest({.to = 5, .cores = 3, .bytes = 1}), second(10));
  EXPECT_EQ(earliest({.to = 5, .cores = 3, .bytes = 1, .licences = 2}), second(30));
}

TEST_F(Profile, AJobMustEndBeforeMaintenanceOrStartAfterIt) {
  profile.set_aside({second(10), second(50), IdVector<HostId, std::uint8_t>(hosts, 1)});
  EXPECT_EQ(earliest({.to = 10, .cores = 1}), second(0));
  EXPECT_EQ(earliest({.to = 11, .cores = 1}), second(50));
}

TEST_F(Profile, ReleasingAllReservationsUndoesThem) {
  const Use whole_host{.to = 10, .cores = cores, .licences = 1};
  for (int job = 0; job < 2 * hosts; ++job) {
    if (auto run = profile.earliest(need_for(whole_host), second(0))) profile.reserve(std::move(*run));
  }
  EXPECT_EQ(earliest(whole_host), second(20));
  profile.release_all();
  EXPECT_EQ(earliest(whole_host), second(0));
  EXPECT_EQ(profile.cores().free_at(second(5)), hosts * cores);
  EXPECT_EQ(profile.unreserved(licence).free_at(second(5)), licences);
}

TEST_F(Profile, FindsTheFirstSecondThatFitsWhileJobsAndReservationsComeAndGo) {
  Random random(7);
  std::map<JobId, Use> uses;
  for (int round = 0; round < 1500; ++round) {
    const int now = round / 5;
    state.now = second(now);
    std::erase_if(uses, [&](const auto& entry) {
      const RunningJob* run = state.running.find(entry.first);
      if ((run != nullptr ? entry.second.to : entry.second.from) > now && random.below(25) > 0) return false;
      run != nullptr ? end(*run) : static_cast<void>(profile.release(entry.first));
      return true;
    });
    profile.begin_pass(true, false);
    Use use{now,
            now + random.from(1, 12),
            HostId{random.below(hosts)},
            random.from(1, cores),
            random.from(1, bytes),
            random.from(0, 2)};
    const int expected = first_fit(use, uses);
    auto run = profile.earliest(need_for(use), state.now);
    if (!run) FAIL() << "no start in round " << round;
    ASSERT_EQ(run->start, second(expected)) << "in round " << round;
    if (fits_beside(use, uses)) {
      uses[start(use).job] = use;
    } else if (expected > now) {
      use = {expected, expected + use.to - now, run->hosts.at(0).hosts.first, use.cores, use.bytes, use.licences};
      ASSERT_TRUE(fits_beside(use, uses)) << "in round " << round;
      uses[profile.reserve(std::move(*run)).need.job] = use;
    }
  }
}

}  // namespace
}  // namespace joulesim
