// The figures behind the order of the queue at one instant, under the names that the policy gives them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/ids.hpp"

namespace joulesim {

struct Standings {
  struct Column {
    std::string_view name;
    int decimals = 0;  // As text. With none, a figure is cut to a whole number, as qstat does.
  };
  // One for each column. NaN where there is none.
  using Figures = std::vector<double>;

  // A node of a share tree, or whatever else is charged for usage.
  struct Account {
    std::string name;
    std::vector<OwnerId> owners;  // Whose jobs it is charged for.
    Figures figures;
  };

  struct Waiting {
    JobId job;
    std::string held_because;  // Empty if only its turn and free hosts are missing.
  };

  std::vector<Column> account_columns;
  std::vector<Account> accounts;
  std::vector<Column> job_columns;
  std::map<JobId, Figures> jobs;
  std::vector<Waiting> waiting;  // The engine fills it in.
};

}  // namespace joulesim
