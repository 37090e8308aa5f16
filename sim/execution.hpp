// The life of jobs from submit to end, and of hosts: every change of state, with its entry in ledger and records.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <string_view>
#include <vector>

#include "models/records.hpp"
#include "policies/policy.hpp"
#include "sim/audience.hpp"
#include "sim/energy/ledger.hpp"
#include "sim/estimator.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class Execution {
 public:
  Execution(State& state, const SpeedModel& speed, Estimator estimator, const Audience& audience,
            std::optional<Duration> bin);

  void add(std::unique_ptr<PowerObserver> observer) { ledger_.add(std::move(observer)); }

  [[nodiscard]] std::int64_t pending() const { return pending_; }
  [[nodiscard]] bool is_pending(JobId job) const;
  [[nodiscard]] const IdVector<JobId, JobRecord>& jobs_so_far() const { return records_.jobs; }
  [[nodiscard]] std::string_view reason(const JobRecord& job) const { return records_.reasons[job.reason]; }
  [[nodiscard]] IdVector<HostId, Joules> energy_so_far() const;
  [[nodiscard]] bool has_staged_runs() const { return staged_ > 0; }
  // When the next run ends, is killed or is to be launched, or `never`.
  [[nodiscard]] Time next_end();

  void submit(JobId job);
  // For a pending job, which then is over: `rejected` or `unfinished`.
  void turn_away(JobId job, JobState state, std::string_view reason);
  void start(const Offer& offer);
  void end_due_runs();
  // After the hosts' changes of this instant. A run whose hosts are late stays staged.
  void launch_due_runs();
  // Gives a later expected end to each run that has outlived its own.
  void correct_estimates();

  // These do nothing unless the job is running. See Control.
  void set_frequency(JobId job, PoolId pool, Frequency frequency);
  void set_pace(JobId job, double pace);
  void set_conditions(JobId job, const Conditions& conditions);
  void set_earliest_end(JobId job, Time time);
  void set_stopped(JobId job, Stop cause, bool stopped);
  void stop(JobId job, JobState state, std::string_view reason);
  void lose(JobId job, std::string_view reason);
  // True if the job is pending again.
  bool requeue(JobId job);

  // They are of one pool.
  void set_host_state(HostRange hosts, const HostState& state);
  void count_resume(HostId host, bool failed);

  // Once no job is running. Hosts may go on changing afterwards.
  Records finish();
  std::vector<HostStateRecord> take_host_states() { return std::move(records_.host_states); }

 private:
  // What policies must not see of a run.
  struct Progress {
    double work_left = 0;      // Microseconds of recorded run time.
    double limit_left = 0;     // Microseconds of the limit as it was asked for.
    double estimate_left = 0;  // Likewise. Negative once it is outlived.
    std::size_t corrections = 0;
    double pace = 1;
    double pace_beside_neighbours = 1;
    double stretch = 1;
    Time earliest_end = Time::min();
    Duration delay{};      // What that adds to the end of its computing.
    Time given;            // Its hosts.
    Joules energy_before;  // Of its earlier attempts.
    Duration busy_before{};
    Time since;  // The start of the stint.
    Time end;
    std::uint64_t edition = 0;  // Changes with each stint, which voids the end that was dated before.
  };

  struct End {
    Time time;
    JobId job;
    RunSlot slot;
    std::uint64_t edition = 0;

    bool operator>(const End& other) const { return time != other.time ? time > other.time : job > other.job; }
  };

  [[nodiscard]] Time expected_end(const Run& run) const;
  void launch(Run& run);
  void book_waste(const Run& run);
  void record_allocation(const Run& run);
  void open_stint(Run& run);
  void close_stint(Run& run);
  void change(JobId job, const std::function<void(Run&)>& edit);
  void release(const Run& run);
  void conclude(const Run& run, JobState state, std::string_view reason);
  void record_fate(JobId job, JobState state, std::string_view reason, Duration left);
  void count_pending(std::int32_t change);

  State& state_;
  const SpeedModel& speed_;
  Estimator estimator_;
  const Audience& audience_;
  Ledger ledger_;
  Records records_;
  IdVector<RunSlot, Progress> progress_;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
  std::map<JobId, std::int32_t> false_starts_;  // How often each was staged and gave its hosts back.
  std::vector<JobId> due_;                      // To be launched.
  std::int64_t pending_ = 0;                    // With those that are staged.
  std::int64_t staged_ = 0;
};

}  // namespace joulesim
