// A scenario's timed events on hosts and jobs, its random host failures, and the resources that hosts share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"

namespace joulesim {

// More random failures than this in one run are an input error.
inline constexpr std::int64_t most_failures = 2'000'000;

struct SiteEvent {
  enum class Kind : std::uint8_t {
    close,
    lock,
    suspend,
    unreachable,
    lim_down,
    down,
    retire,
    stop,
    ego,
    maintenance,
    attribute
  };

  Time time;
  Kind kind = Kind::close;
  bool undoes = false;  // The reverse, such as open, unlock, up or the end of maintenance.
  std::vector<HostId> hosts;
  Time until = never;  // The end of a maintenance window.
  EvictionAction jobs = EvictionAction::requeue;
  std::string lock_id;
  std::string comment;
  std::string user;
  std::string name;  // The name of a sleep state or of a host attribute.
  Duration ttl{};
  std::optional<std::int64_t> job;  // The Job::id of the job to stop or continue.
  std::optional<std::int32_t> task;

  [[nodiscard]] bool aims_at(const Job& any) const { return any.id == job && task.value_or(any.task) == any.task; }
};

struct FailureConfig {
  std::vector<HostId> hosts;
  Duration mean_time_between{};
  Duration repair{};
  EvictionAction jobs = EvictionAction::requeue;
};

struct SharedResource {
  enum class Per : std::uint8_t { job, slot, host };

  std::string name;
  double count = 0;
  std::vector<std::string> names;  // The names of the resource's individual units, if they are named.
  HostSetId hosts;
  std::string network_id;     // Set if the resource is the windows of a network of IBM's Parallel Environment.
  bool on_each_host = false;  // If set, each of `hosts` has its own `count`, instead of all sharing one.
  Per per = Per::job;         // Whether a requested amount is per job, per slot or per host.
};

struct SiteConfig {
  std::vector<SiteEvent> events;  // In order of time.
  std::optional<FailureConfig> failures;
  std::vector<SharedResource> resources;
};

}  // namespace joulesim
