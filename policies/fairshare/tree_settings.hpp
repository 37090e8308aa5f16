// What the fairshare policies have in common: the `shares` and `charge` parameters, and finding each job's leaf.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/shares/shares.hpp"
#include "policies/registry.hpp"

namespace joulesim {

// `allow_parent` accepts the word `parent` in place of a number of shares, as only Slurm does.
Parameter shares_parameter(bool allow_parent = false);
Parameter charge_parameter();
bool charges_energy(const Setup& setup);

// If `shares` is null, the tree is a single `default` leaf, which gives every user one share.
ShareTree read_share_tree(const Setting* shares, bool allow_parent = false);

// Builds Shares from a configured tree, adding leaves for the users who have none of their own.
class LeafFinder {
 public:
  using Test = std::function<bool(NodeId)>;

  LeafFinder(ShareTree tree, Charge charge);

  [[nodiscard]] const ShareTree& tree() const { return shares_.tree; }
  // The configured nodes with this name, in depth-first order.
  [[nodiscard]] const std::vector<NodeId>& named(std::string_view name) const;
  [[nodiscard]] std::optional<NodeId> first(std::string_view name, const Test& test) const;
  // Returns the user's leaf, which is created on first use as a copy and sibling of `default_leaf`.
  NodeId beside(NodeId default_leaf, std::string_view user);
  NodeId unmatched(std::string_view user);

  // Maps each owner to a leaf with `leaf_of`. `consequence` ends the warning about users who match no node.
  Shares place(const JobList& jobs, const std::function<NodeId(const Owner&)>& leaf_of, std::string_view consequence,
               Notes& notes) &&;

 private:
  NodeId made_leaf(NodeId key, ShareNode node);

  Shares shares_;
  std::map<std::string, std::vector<NodeId>, std::less<>> by_name_;
  std::map<std::pair<NodeId, std::string>, NodeId> made_;
};

// Maps owners to leaves as LSF and Slurm do, where the nodes above users are a job's account, project or group. If
// `covers` is given, owners for which it returns false stay outside the tree.
Shares place_by_membership(ShareTree tree, Charge charge, const JobList& jobs, Notes& notes,
                           const std::function<bool(const Owner&)>& covers = {});

// Adds an account for each node but the root and `default` leaves, depth first. Their names begin with `prefix`.
void list_accounts(const Shares& shares, const std::function<PriorityFactors::Figures(NodeId)>& figures,
                   PriorityFactors& priority_factors, const std::string& prefix = "");

// True for a configured `default` leaf, which has no jobs and is only copied for users without a leaf of their own.
inline bool is_template(const ShareTree& tree, NodeId node) {
  return tree[node].name == "default" && tree[node].origin == ShareNode::Origin::given && tree.is_leaf(node);
}

}  // namespace joulesim
