// The values that determine the queue's order at one instant, as tables whose columns the priority policy names.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

namespace joulesim {

struct PriorityFactors {
  struct Column {
    std::string_view name;
    int decimals = 0;  // Decimal places to print. With 0, the value is truncated, as qstat does.
  };
  // One value for each column. NaN marks a missing value.
  using Figures = std::vector<double>;

  // A node of a share tree, or whatever else is charged for usage.
  struct Account {
    std::string name;
    std::vector<OwnerId> owners;  // The owners whose jobs are charged to this account.
    Figures figures;
  };

  struct Waiting {
    JobId job;
    std::string held_because;  // Empty if no gate holds the job, so that it waits only for its turn and for resources.
  };

  std::vector<Column> account_columns;
  std::vector<Account> accounts;
  std::vector<Column> job_columns;
  std::map<JobId, Figures> jobs;
  std::vector<Waiting> waiting;  // Filled in by the engine, not by the policy.
};

}  // namespace joulesim
