// What runs under each quota.
#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "models/queues.hpp"
#include "policies/verdict.hpp"

namespace joulesim {

class QuotaBook {
 public:
  QuotaBook(const JobList& jobs, const std::vector<Quota>& quotas);

  // Whether so much more may run for that owner in that queue.
  Verdict judge(OwnerId owner, Name queue, const Load& more);
  void add(OwnerId owner, Name queue, const Load& change);

 private:
  struct Reasons {
    std::string full;
    std::string too_small;
  };

  struct Entry {
    std::size_t quota = 0;
    Load* running = nullptr;
  };

  const std::vector<Entry>& entries_for(OwnerId owner, Name queue);

  const JobList& jobs_;
  const std::vector<Quota>& quotas_;
  std::vector<Reasons> reasons_;
  std::map<std::pair<std::size_t, std::vector<Name>>, Load> running_;  // By quota, and the names that it counts apart.
  IdVector<OwnerId, std::map<Name, std::vector<Entry>>> entries_;
};

}  // namespace joulesim
