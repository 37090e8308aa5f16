// Jobs: what a scheduler may know of them (JobList), kept apart from what really happened (Recorded).
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "models/binding/wishes.hpp"
#include "models/ids.hpp"
#include "models/names.hpp"
#include "models/units.hpp"

namespace joulesim {

inline constexpr std::int32_t most_cores_in_a_job = 1'000'000'000;

inline constexpr std::string_view id_separators = " \t,;:";

// The second argument of LSF's `bsub -a "eas(tag, policy)"`.
enum class EnergyPolicy : std::uint8_t { none, create, minimize_energy, minimize_time };

inline constexpr std::array<std::string_view, 4> energy_policy_names{"none", "create", "minimize_energy",
                                                                     "minimize_time"};
constexpr std::string_view to_text(EnergyPolicy policy) {
  return energy_policy_names[static_cast<std::size_t>(policy)];
}

// What a job asks of the cluster. Jobs that ask for the same share one Request.
struct Request {
  std::int32_t cores = 1;
  std::int32_t hosts = 0;           // Spread evenly over exactly this many; 0 leaves it open.
  std::int32_t cores_per_host = 0;  // This many on each host and the rest on one more; 0 leaves it open.
  std::int32_t gpus = 0;            // On each host, or with `gpus_per_core` for each core.
  Bytes memory_per_core;
  Bytes memory_per_host;
  Time begin = Time::min();  // The earliest start.
  Frequency frequency;       // Zero for none.
  Name energy_tag;           // "[user.]name"
  EnergyPolicy energy_policy = EnergyPolicy::none;
  bool exclusive = false;
  bool unit_exclusive = false;  // LSF's cu[excl].
  bool gpus_per_core = false;
  bool round_robin = false;        // Without a shape: a core on each host in turn.
  const Wishes* wishes = nullptr;  // One of JobList::wishes, or null for none.

  bool reserve = false;       // Grid Engine's `-R y`.
  std::int32_t priority = 0;  // The user's own: `qsub -p`, `bsub -sp`, or minus Slurm's nice.
  std::int32_t job_share = 0;
  std::int32_t override_tickets = 0;
  Time deadline = never;  // For its start.
  Name queues;            // Globs, between commas, for the queues that it may use. Empty: that of its Owner.

  Name resources;                // Those that the scenario declares. See resource_request.hpp.
  Name attribute;                // Its hosts must have it.
  Name after;                    // The jobs that it waits for, between `id_separators`. See awaited.hpp.
  bool after_earlier = false;    // Ids come round again in a site's record, so only jobs that came before it are meant.
  std::int32_t array_limit = 0;  // The most tasks of `array` that may run at a time; 0 for no limit.
  std::int64_t array = 0;        // Its own id, if there is such a limit.
  Duration think_time{};         // From the end of the last job that it waits for.

  // These follow from the scenario's queues.
  RouteId route;
  HostSetId host_set;
  std::int32_t queue_priority = 0;

  // If it starts before then, all its hosts must lie in one of the cluster's speed bands. It follows from the
  // placement.
  Time one_speed_until = Time::min();

  [[nodiscard]] std::int64_t gpus_on(std::int64_t host_count) const {
    return gpus * (gpus_per_core ? cores : host_count);
  }
  [[nodiscard]] bool asks_for_frequency() const {
    return frequency != Frequency{} || energy_policy > EnergyPolicy::create;
  }

  bool operator==(const Request&) const = default;
};

// Whose job it is and where it was submitted.
struct Owner {
  Name user;
  Name group;
  Name project;
  Name account;
  Name department;
  Name qos;
  Name queue;
  Name pe;  // Grid Engine's parallel environment.

  bool operator==(const Owner&) const = default;
};

enum class LimitSource : std::uint8_t {
  job,       // The job asked for it.
  scenario,  // `workload.default_limit`.
  assumed,   // The longest run time in its queue: a guide for backfill, which never kills.
};

// What a job was doing when the window of a warm start opened.
enum class Carried : std::uint8_t { no, running, queued };

struct Job {
  std::int64_t id = 0;
  Time submit;
  Duration limit{};
  std::int32_t task = 0;  // The array index; 0 outside arrays.
  RequestId request;
  OwnerId owner;
  Name name;
  TagId tag;
  LimitSource limit_source = LimitSource::assumed;
  bool may_create_tag = false;
  Carried carried = Carried::no;
};

// All that policies may see of the jobs.
struct JobList {
  IdVector<JobId, Job> all;  // By submit time, then trace order.
  IdVector<RequestId, Request> requests;
  std::deque<Wishes> wishes;
  IdVector<OwnerId, Owner> owners;
  Names names;
  IdVector<TagId, std::string> tag_keys{""};  // "user.name"

  const Job& operator[](JobId job) const { return all[job]; }
  [[nodiscard]] const Request& request(JobId job) const { return requests[all[job].request]; }
  [[nodiscard]] const Owner& owner(JobId job) const { return owners[all[job].owner]; }

  // True when the two differ only in number and submit time.
  [[nodiscard]] bool alike(JobId first, JobId second) const {
    const Job& a = all[first];
    const Job& b = all[second];
    return a.request == b.request && a.limit == b.limit && a.owner == b.owner && a.name == b.name && a.tag == b.tag &&
           a.limit_source == b.limit_source && a.carried == b.carried;
  }
};

inline constexpr Duration unknown_duration{-1};

// The truth about a job, hidden from policies.
struct Recorded {
  Duration runtime{};  // At a pool's default frequency, on a host of speed 1.
  Time start = never;
  Duration cpu_time = unknown_duration;  // Summed over its cores.
  std::int32_t exit_status = 0;
  ApplicationId application;
  Joules energy;  // Zero if the record has none.

  [[nodiscard]] Time start_or(Time submit) const { return start != never ? start : submit; }
};

struct Workload {
  JobList jobs;
  IdVector<JobId, Recorded> recorded;
};

}  // namespace joulesim
