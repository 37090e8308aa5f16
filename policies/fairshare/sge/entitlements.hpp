// The part of the cluster that each active node of the share tree is entitled to.
#pragma once

#include "policies/fairshare/sge/accounts.hpp"

namespace joulesim::sge {

class Entitlements {
 public:
  struct Node {
    double long_term = 1;   // The target fraction of the cluster, from shares alone.
    double short_term = 1;  // The fraction of the cluster after correcting for past usage.
    double of_parent = 1;   // The short-term entitlement as a fraction of the parent's.
  };

  Entitlements(const Accounts& accounts, double compensation_factor);

  // Covers the active nodes below `parent`. Call Accounts::read() first, for at least these nodes.
  void compute(const ActiveNodes& active, NodeId parent = {});
  const Node& operator[](NodeId node) const { return nodes_[node]; }

 private:
  // Turns the weights in `of_parent` into fractions.
  void normalise(std::span<const NodeId> children, NodeId parent);

  const Accounts& accounts_;
  double compensation_factor_;
  IdVector<NodeId, double> shares_;
  IdVector<NodeId, Node> nodes_;
};

}  // namespace joulesim::sge
