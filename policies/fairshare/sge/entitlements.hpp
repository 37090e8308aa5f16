// The part of the cluster that each active node of the share tree is entitled to.
#pragma once

#include "policies/fairshare/sge/accounts.hpp"

namespace joulesim::sge {

class Entitlements {
 public:
  struct Node {
    double long_term = 1;   // Of the cluster.
    double short_term = 1;  // Of the cluster.
    double of_parent = 1;   // Short-term.
  };

  Entitlements(const Accounts& accounts, double compensation_factor);

  // After Accounts::read() for these nodes or more.
  void compute(const ActiveNodes& active) { divide(active, NodeId{}); }
  const Node& operator[](NodeId node) const { return nodes_[node]; }

 private:
  void divide(const ActiveNodes& active, NodeId parent);
  // Turns the weights in `of_parent` into fractions.
  void normalise(std::span<const NodeId> children, NodeId parent);

  const Accounts& accounts_;
  double compensation_factor_;
  IdVector<NodeId, double> shares_;
  IdVector<NodeId, Node> nodes_;
};

}  // namespace joulesim::sge
