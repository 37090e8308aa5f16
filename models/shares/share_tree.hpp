// The fair-share tree: groups, projects and users, each with a number of shares relative to its siblings.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/ids.hpp"

namespace joulesim {

using NodeId = Id<struct NodeTag>;  // NodeId{} is the root. A parent comes before its children.

struct ShareNode {
  enum class Origin : std::uint8_t {
    given,
    from_default,  // Created for one user, as a copy and sibling of a `default` leaf.
    unmatched,     // Created for a user who matches no node. It has no shares.
  };

  std::string name;
  double shares = 0;
  bool uses_parent = false;  // Slurm's Fairshare=parent: the node has no shares of its own.
  Origin origin = Origin::given;
  NodeId parent;
};

class ShareTree {
 public:
  ShareTree();
  ShareTree(ShareTree&&) noexcept;
  ShareTree& operator=(ShareTree&&) noexcept;
  ~ShareTree();

  // Adds the node as the last child of `node.parent`.
  NodeId add(ShareNode node);

  const ShareNode& operator[](NodeId node) const;
  [[nodiscard]] IdRange<NodeId> nodes() const;
  [[nodiscard]] std::vector<NodeId> children(NodeId node) const;
  [[nodiscard]] bool is_leaf(NodeId node) const;
  // True if `node` is `ancestor` or one of its descendants.
  [[nodiscard]] bool is_within(NodeId node, NodeId ancestor) const;
  // Returns all nodes in pre-order: each node before its children.
  [[nodiscard]] std::vector<NodeId> depth_first() const;
  // Returns "physics/ada", without the root. An unmatched user is "ada (no node)", since its user may also have a real
  // node.
  [[nodiscard]] std::string path(NodeId node) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace joulesim
