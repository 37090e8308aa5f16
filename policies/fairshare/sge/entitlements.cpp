#include "policies/fairshare/sge/entitlements.hpp"

#include <algorithm>

namespace joulesim::sge {

Entitlements::Entitlements(const Accounts& accounts, double compensation_factor)
    : accounts_(accounts), compensation_factor_(compensation_factor), nodes_(accounts.shares().tree.nodes().size()) {
  for (const NodeId node : nodes_.ids()) shares_.add(accounts.shares().tree[node].shares);
}

void Entitlements::normalise(std::span<const NodeId> children, NodeId parent) {
  double all = 0;
  for (const NodeId child : children) all += nodes_[child].of_parent;
  for (const NodeId child : children) {
    Node& node = nodes_[child];
    node.of_parent = all > 0 ? node.of_parent / all : 0;
    node.short_term = nodes_[parent].short_term * node.of_parent;
  }
}

void Entitlements::compute(const ActiveNodes& active, NodeId parent) {
  const std::span<const NodeId> children = active.children(parent);
  if (children.empty()) return;
  double all_shares = 0;
  for (const NodeId child : children) all_shares += shares_[child];
  for (const NodeId child : children) {
    Node& node = nodes_[child];
    const double shares = shares_[child];
    node.long_term = all_shares > 0 ? nodes_[parent].long_term * shares / all_shares : 0;
    node.of_parent = node.long_term > 0 ? shares * shares / std::max(accounts_.usage(child), node.long_term) : 0;
  }
  normalise(children, parent);

  // The compensation factor is applied only once, so it damps an entitlement and does not strictly cap it.
  bool damped = false;
  for (const NodeId child : children) {
    Node& node = nodes_[child];
    const double most = compensation_factor_ * node.long_term;
    if (compensation_factor_ == 0 || node.short_term <= most) continue;
    node.of_parent *= most / node.short_term;
    damped = true;
  }
  if (damped) normalise(children, parent);
  for (const NodeId child : children) compute(active, child);
}

}  // namespace joulesim::sge
