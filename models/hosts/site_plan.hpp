// What a scenario has happen to hosts and jobs, and the resources that its hosts share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"

namespace joulesim {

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
    maintenance,
    attribute
  };

  Time time;
  Kind kind = Kind::close;
  bool undoes = false;  // open, unlock, resume, reachable, lim_up, up, add, continue, or the end of maintenance.
  std::vector<HostId> hosts;
  Time until = never;  // Of maintenance.
  Fate jobs = Fate::requeue;
  std::string lock_id;
  std::string comment;
  std::string user;
  std::string name;  // Of a sleep state, or an attribute.
  Duration ttl{};
  std::optional<std::int64_t> job;  // Its id.
  std::optional<std::int32_t> task;

  [[nodiscard]] bool aims_at(const Job& any) const { return any.id == job && task.value_or(any.task) == any.task; }
};

struct FailurePlan {
  std::vector<HostId> hosts;
  Duration mean_time_between{};
  Duration repair{};
  Fate jobs = Fate::requeue;
};

struct SharedResource {
  enum class Per : std::uint8_t { job, slot, host };

  std::string name;
  double count = 0;
  std::vector<std::string> names;  // Of its units, if they have any.
  HostSetId hosts;
  bool on_each_host = false;  // Every one of those hosts has `count` of its own.
  Per per = Per::job;         // What a request is multiplied by.
};

struct SitePlan {
  std::vector<SiteEvent> events;  // In order of time.
  std::optional<FailurePlan> failures;
  std::vector<SharedResource> resources;
};

}  // namespace joulesim
