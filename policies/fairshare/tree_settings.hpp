// What the fairshare policies have in common: the `shares` and `charge` parameters, and finding each job's leaf.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/shares/shares.hpp"
#include "policies/registry.hpp"

namespace joulesim {

// Only Slurm knows `parent` as a number of shares.
Parameter shares_parameter(bool allow_parent = false);
Parameter charge_parameter();
bool charges_energy(const Setup& setup);

// Without `shares`, every user gets one through a `default` leaf.
ShareTree read_share_tree(const Setting* shares, bool allow_parent = false);

// Builds up Shares, with leaves for the users who have none of their own.
class LeafFinder {
 public:
  using Test = std::function<bool(NodeId)>;

  LeafFinder(ShareTree tree, Charge charge);

  [[nodiscard]] const ShareTree& tree() const { return shares_.tree; }
  // Those that were given, depth first.
  [[nodiscard]] const std::vector<NodeId>& named(std::string_view name) const;
  [[nodiscard]] std::optional<NodeId> first(std::string_view name, const Test& test) const;
  // The user's leaf beside that `default` leaf.
  NodeId beside(NodeId default_leaf, std::string_view user);
  NodeId stray(std::string_view user);

  // `leaf_of` is asked for each owner. Warns of strays, with `fate` as the end of the sentence.
  Shares place(const JobList& jobs, const std::function<NodeId(const Owner&)>& leaf_of, std::string_view fate,
               Notes& notes) &&;

 private:
  NodeId made_leaf(NodeId key, ShareNode node);

  Shares shares_;
  std::map<std::string, std::vector<NodeId>, std::less<>> by_name_;
  std::map<std::pair<NodeId, std::string>, NodeId> made_;
};

// For LSF and Slurm, where the nodes above users are a job's account, project or group. Owners that fail `covers`, if
// it is given, stay outside the tree.
Shares place_by_membership(ShareTree tree, Charge charge, const JobList& jobs, Notes& notes,
                           const std::function<bool(const Owner&)>& covers = {});

// One for each node but the root and `default` leaves, depth first. Names begin with `prefix`.
void list_accounts(const Shares& shares, const std::function<Standings::Figures(NodeId)>& figures, Standings& standings,
                   const std::string& prefix = "");

// A leaf that only stands for the users who get one beside it.
inline bool is_template(const ShareTree& tree, NodeId node) {
  return tree[node].name == "default" && tree[node].origin == ShareNode::Origin::given && tree.is_leaf(node);
}

}  // namespace joulesim
