// The share that each party received over time, against the share that it was meant to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "models/shares/shares.hpp"

namespace joulesim {

// A leaf of the share tree, in a bin in which it had a job running or waiting.
struct UsageRow {
  Time time;
  Duration duration{};
  NodeId party;
  double core_seconds = 0;
  Joules energy;
  // Parts of what all received. The first two are NaN if that was nothing.
  double share = 0;
  double target = 0;       // Its entitlement, as far as it had work for it, and its part of what others had none for.
  double entitlement = 0;  // By the shares of the parties in this bin.
};

struct UsageRecords {
  IdVector<NodeId, std::string> names;
  std::vector<UsageRow> rows;
  bool has_targets = false;  // Otherwise users are taken as equal.
  bool contested = false;    // Some bin has two parties.
  double jain_index = 1;
};

// Without `shares`, all users are equal. Without `bin`, the width follows the length of the run.
UsageRecords usage_over_time(const JobList& jobs, const Records& records, const Shares* shares,
                             std::optional<Duration> bin);

}  // namespace joulesim
