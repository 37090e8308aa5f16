// Fairshare over time: the share of usage that each user or account received, against its target share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "models/shares/shares.hpp"

namespace joulesim {

// The usage of one leaf of the share tree (`party`), in a time bin in which it had a running or pending job.
struct UsageRow {
  Time time;
  Duration duration{};
  NodeId party;
  double core_seconds = 0;
  Joules energy;
  // These three are fractions of the bin's total usage. `share` and `target` are NaN if that total is 0.
  double share = 0;
  double target = 0;       // The entitlement, capped at the leaf's demand, plus its part of what other leaves left.
  double entitlement = 0;  // The fraction that the configured shares give the leaf, among the leaves active in the bin.
};

struct UsageRecords {
  IdVector<NodeId, std::string> names;
  std::vector<UsageRow> rows;
  bool has_targets = false;  // False if the policy has no shares, so that all users count as equal.
  bool contested = false;    // True if at least two leaves competed in some bin.
  double jain_index = 1;
};

// If `shares` is null, all users have equal shares. Without `bin`, the bin width is chosen from the makespan.
UsageRecords usage_over_time(const JobList& jobs, const Records& records, const Shares* shares,
                             std::optional<Duration> bin);

}  // namespace joulesim
