// Administrative state of hosts beyond HostState (locks, attributes, cloud leases), kept for `bhosts` and the results.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "models/hosts/pool_rules.hpp"

namespace joulesim {

// One `badmin hclose`, which stays in force until its lock id is opened.
struct AdminLock {
  Time time;
  std::string id;  // Empty for none.
  std::string user;
  std::string comment;
};

struct HostAttribute {
  std::string creator;
  std::string description;
  Duration ttl{};
  std::map<HostId, Time> expires;

  [[nodiscard]] bool is_on(HostId host, Time now) const {
    const auto found = expires.find(host);
    return found != expires.end() && found->second > now;
  }
};

// The amount in use of a shared resource. A resource has one stock, or one per host if it is `on_each_host`.
struct ResourceStock {
  double reserved = 0;
  std::vector<std::uint8_t> assigned;  // 1 for each of SharedResource::names that a job holds.
};

enum class RcStatus : std::uint8_t {
  preprovision_started,
  preprovision_failed,
  allocated,
  reclaim_received,
  relinquish_sent,
  relinquished,
  deallocated_sent,
  postprovision_started,
  done,
};

// One rental of a cloud host, from provisioning to return. RcStatus is its status in LSF's resource connector.
struct Lease {
  struct Step {
    Time time;
    RcStatus status = RcStatus::preprovision_started;
  };

  HostId host;
  std::vector<Step> steps;  // All steps of the host's return are added when the return begins.
  Time returned = never;    // Billing stops at this time.

  [[nodiscard]] const Step& step_at(Time time) const;
  // Returns the time billed if the simulation ends at `end`, rounded up to whole billing steps.
  [[nodiscard]] Duration billed(const CloudTerms& terms, Time end) const;
};

std::string_view to_text(RcStatus status);

struct SiteState {
  std::map<HostId, std::vector<AdminLock>> locks;
  std::map<HostId, std::string> open_comments;
  std::map<HostId, std::deque<Time>> exits;  // The end times of failed jobs that may still count for `exit_rate`.
  std::map<std::string, HostAttribute, std::less<>> attributes;
  std::vector<std::map<HostId, ResourceStock>> stocks;  // Per resource. A stock that hosts share is under HostId{}.
  std::vector<Lease> leases;
  std::vector<Time> failures;
  std::int64_t preemptions = 0;

  // close() and open() return true if the host's status changes. Opening the id "all" removes every lock.
  bool close(HostId host, AdminLock lock);
  bool open(HostId host, std::string_view id, const std::string& comment);
  [[nodiscard]] std::int32_t exits_after(HostId host, Time time) const;
};

}  // namespace joulesim
