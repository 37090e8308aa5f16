#include "models/shares/shares.hpp"

#include <map>

namespace joulesim {

Shares equal_shares(const JobList& jobs) {
  Shares shares;
  std::map<Name, NodeId> leaves;
  for (const Owner& owner : jobs.owners) {
    const auto [leaf, is_new] = leaves.try_emplace(owner.user);
    if (is_new) leaf->second = shares.tree.add({std::string(jobs.names[owner.user]), 1});
    shares.leaf_of.add(leaf->second);
  }
  return shares;
}

}  // namespace joulesim
