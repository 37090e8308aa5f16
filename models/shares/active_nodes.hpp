// Tracks the nodes of a share tree that have work, so that a scheduling pass can skip all other nodes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/shares/share_tree.hpp"

namespace joulesim {

class ActiveNodes {
 public:
  explicit ActiveNodes(const ShareTree& tree) {
    for (const NodeId node : tree.nodes()) nodes_.add({.parent = tree[node].parent});
  }

  // The units of work on the node and below it.
  [[nodiscard]] std::int64_t count(NodeId node) const { return nodes_[node].count; }
  // The children of `node` that have work, in no particular order.
  [[nodiscard]] std::span<const NodeId> children(NodeId node) const { return nodes_[node].children; }

  void add(NodeId node, std::int64_t units) {
    for (; node != NodeId{}; node = nodes_[node].parent) {
      Entry& entry = nodes_[node];
      std::vector<NodeId>& siblings = nodes_[entry.parent].children;
      if (entry.count == 0) {
        entry.place = siblings.size();
        siblings.push_back(node);
      }
      entry.count += units;
      if (entry.count > 0) continue;
      nodes_[siblings.back()].place = entry.place;
      siblings[entry.place] = siblings.back();
      siblings.pop_back();
    }
    nodes_.front().count += units;
  }

 private:
  struct Entry {
    NodeId parent;
    std::int64_t count = 0;
    std::size_t place = 0;  // The node's index in its parent's `children`.
    std::vector<NodeId> children;
  };

  IdVector<NodeId, Entry> nodes_;
};

}  // namespace joulesim
