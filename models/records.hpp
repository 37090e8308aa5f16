// What a simulation leaves behind, as plain values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "models/hosts/host_state.hpp"
#include "models/ids.hpp"
#include "models/job.hpp"
#include "models/names.hpp"
#include "models/units.hpp"

namespace joulesim {

enum class JobState : std::uint8_t { done, killed, rejected, unfinished };

constexpr std::string_view to_text(JobState state) {
  switch (state) {
    case JobState::done: return "done";
    case JobState::killed: return "killed";
    case JobState::rejected: return "rejected";
    case JobState::unfinished: break;
  }
  return "unfinished";
}

struct JobRecord {
  Time start = never;  // Of the last attempt.
  Time end = never;
  Duration limit{};     // As stretched by slowdowns.
  Duration busy{};      // Time spent computing, over all attempts.
  Joules energy;        // Over all attempts.
  double mean_khz = 0;  // Over its cores and busy time.
  std::uint32_t hosts = 0;
  Name reason;  // In Records::reasons: why it is not `done`.
  Name queue;   // Where it last started, if it had a choice.
  std::uint16_t attempts = 0;
  JobState state = JobState::unfinished;

  [[nodiscard]] bool is_over() const { return end != never || reason != Name{}; }
};

inline constexpr std::int32_t most_attempts = 1000;

// Packed, since a run has several for each job.
struct AllocationRecord {
  JobId job;
  HostRange hosts;
  std::int32_t cores : 21 = 0;    // On each host.
  std::int32_t attempt : 11 = 0;  // From 0.
  Frequency frequency;            // At the start.
};

// Exact means over one bin of time.
struct SeriesRecord {
  Time time;
  Duration duration{};
  Watts power;
  double cores_busy = 0;
  double jobs_running = 0;
  double jobs_pending = 0;
  double hosts_awake = 0;
  double hosts_asleep = 0;
  Watts cloud_power;  // These two are the cloud hosts' parts of `power` and `cores_busy`.
  double cloud_cores_busy = 0;
};

// Neighbouring hosts from one time on.
struct HostStateRecord {
  Time time;
  HostRange hosts;
  Watts power;  // Of each, without jobs.
  HostState::Mode mode = HostState::Mode::open;
  PowerState power_state = PowerState::on;
  Closures closures;
};

// What the empty cluster draws from some time after the last end on.
struct RestRecord {
  Duration after{};
  Watts idle;
  Watts sleep;
  Watts transition;
  // For a joule of the site's hosts, as means until the next row. NaN: the run's mean.
  double cost = std::numeric_limits<double>::quiet_NaN();
  double carbon_kg = std::numeric_limits<double>::quiet_NaN();
  Watts cloud;  // The cloud hosts' part of the three powers.
  // What each second adds. NaN: as much as a second of the run did.
  double demand_cost = 0;
  double hardware_cost = std::numeric_limits<double>::quiet_NaN();
  double embodied_kg = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] Watts total() const { return idle + sleep + transition; }
  [[nodiscard]] Watts of_site() const { return std::max(Watts{}, total() - cloud); }
};

// What sleep, failures and preemption cost the jobs. Each list is empty until it has an entry.
struct UpsetRecords {
  std::int64_t power_cycles = 0;
  std::int64_t resumes_failed = 0;
  std::int64_t requeues = 0;
  std::int64_t jobs_lost = 0;
  double wasted_core_seconds = 0;
  IdVector<JobId, Duration> boot_waits;
  IdVector<JobId, Joules> wasted;  // On attempts that were requeued or lost.
};

// A long stretch with no job running or waiting.
struct Gap {
  Time from;
  Time to;
  Joules energy;
};

struct EnergySplit {
  Joules jobs;
  Joules idle;
  Joules sleep;
  Joules transition;

  [[nodiscard]] Joules total() const { return jobs + idle + sleep + transition; }
};

struct GpuRecords {
  Joules energy;  // Of all GPUs, also the idle ones, while their hosts are on.
  double held_seconds = 0;
  double busy_seconds = 0;
  double cloud_held_seconds = 0;  // The cloud hosts' parts of these two.
  double cloud_busy_seconds = 0;
  IdVector<JobId, Joules> jobs;  // Empty unless the cluster counts GPUs.
};

// Energy and series cover the time from `first_submit` to `last_end`.
struct Records {
  Time first_submit;
  Time last_end;
  IdVector<JobId, JobRecord> jobs;
  std::vector<AllocationRecord> allocations;  // In order of start.
  IdVector<JobId, std::int32_t> cores;  // Those that each job last computed on. Empty unless the cluster binds jobs.
  GpuRecords gpus;
  std::vector<HostStateRecord> host_states;  // Each change, in order. All hosts are on before the first.
  std::vector<RestRecord> afterwards;        // The last holds for ever.
  UpsetRecords upsets;
  IdVector<HostId, Joules> host_energy;
  std::vector<SeriesRecord> series;
  std::vector<Gap> gaps;
  EnergySplit energy;
  Watts peak_power;                // Without the cloud hosts.
  double core_seconds_undone = 0;  // Of recorded run time, left of the jobs that are not done.
  Names reasons;
  bool steady = true;  // No job changed pace or was requeued.

  // An affinity can give a job more than it has slots.
  [[nodiscard]] std::int32_t cores_of(JobId job, const JobList& list) const {
    return cores.empty() ? list.request(job).cores : cores[job];
  }
};

// A file that a run read.
struct InputRecord {
  std::string path;
  std::string format;
  Bytes size;
  std::string hash;  // XXH128 of the bytes as stored, as `xxhsum -H2` prints it.
};

}  // namespace joulesim
