// What the site's processes keep about hosts beyond their HostState, for `bhosts` and the results.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/hosts/pool_rules.hpp"
#include "models/ids.hpp"

namespace joulesim {

// One `badmin hclose`, which stands until it is opened again.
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

// A resource of the cluster or of some hosts has one, and one of each host has one for each.
struct ResourceStock {
  double reserved = 0;
  std::vector<std::uint8_t> assigned;  // For each name.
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

// One stay of a cloud host in the cluster.
struct Lease {
  struct Step {
    Time time;
    RcStatus status = RcStatus::preprovision_started;
  };

  HostId host;
  std::vector<Step> steps;  // Those of the return are entered when it begins.
  Time returned = never;    // The bill ends here.

  [[nodiscard]] const Step& step_at(Time time) const;
  // For a run that ends then.
  [[nodiscard]] Duration billed(const CloudTerms& terms, Time end) const;
};

std::string_view to_text(RcStatus status);

struct SiteState {
  std::map<HostId, std::vector<AdminLock>> locks;
  std::map<HostId, std::string> open_comments;
  std::map<HostId, std::deque<Time>> exits;  // Of failed jobs, as far as they may still count.
  std::map<std::string, HostAttribute, std::less<>> attributes;
  std::vector<std::map<HostId, ResourceStock>> stocks;  // For each resource. A shared one is under HostId{}.
  std::vector<Lease> leases;
  std::vector<Time> failures;
  std::int64_t preemptions = 0;

  // Each is true if the host's status changes. The id "all" opens every lock.
  bool close(HostId host, AdminLock lock);
  bool open(HostId host, std::string_view id, const std::string& comment);
  [[nodiscard]] std::int32_t exits_after(HostId host, Time time) const;
};

}  // namespace joulesim
