// The life of jobs from submit to end, and of hosts: every change of state, with its entry in ledger and records.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "models/records.hpp"
#include "policies/policy.hpp"
#include "sim/audience.hpp"
#include "sim/stints.hpp"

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
  [[nodiscard]] Time next_end() { return stints_.next_end(); }

  void submit(JobId job);
  // For a pending job, which then is over: `rejected` or `unfinished`.
  void turn_away(JobId job, JobState state, std::string_view reason);
  void start(const Offer& offer);
  void end_due_runs();
  // After the hosts' changes of this instant. A run whose hosts are late stays staged.
  void launch_due_runs();
  void correct_estimates() { stints_.correct_estimates(); }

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
  struct Attempt {
    Time given;            // Its hosts.
    Joules energy_before;  // Of the job's earlier attempts.
    Duration busy_before{};
  };

  void launch(Run& run);
  void book_waste(const Run& run);
  void record_allocation(const Run& run);
  [[nodiscard]] double share_started() const;
  void change(JobId job, const std::function<void(Run&)>& edit);
  void release(const Run& run);
  void conclude(const Run& run, JobState state, std::string_view reason);
  void record_fate(JobId job, JobState state, std::string_view reason, Duration left);
  void record_host_state(const HostStateRecord& row);
  void count_pending(std::int32_t change);

  State& state_;
  const SpeedModel& speed_;
  Estimator estimator_;
  const Audience& audience_;
  Ledger ledger_;
  Records records_;
  Stints stints_;
  IdVector<RunSlot, Attempt> attempts_;
  std::map<JobId, std::int32_t> false_starts_;  // How often each was staged and gave its hosts back.
  std::vector<JobId> due_;                      // To be launched.
  std::int64_t pending_ = 0;                    // With those that are staged.
  std::int64_t staged_ = 0;
  std::size_t host_states_at_last_start_ = 0;
};

}  // namespace joulesim
