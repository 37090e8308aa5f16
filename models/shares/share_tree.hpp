// Who is entitled to how much: groups, projects and users, each with shares among its siblings.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/ids.hpp"

namespace joulesim {

using NodeId = Id<struct NodeTag>;  // NodeId{} is the root. A parent comes before its children.

struct ShareNode {
  enum class Origin : std::uint8_t {
    given,
    from_default,  // Made for one user, beside a `default` leaf.
    stray,         // Made for those who match no node. It has no shares.
  };

  std::string name;
  double shares = 0;
  bool uses_parent = false;  // Slurm's `parent`, in place of shares.
  Origin origin = Origin::given;
  NodeId parent;
};

class ShareTree {
 public:
  ShareTree();
  ShareTree(ShareTree&&) noexcept;
  ShareTree& operator=(ShareTree&&) noexcept;
  ~ShareTree();

  // Under `node.parent`, after the children that it has.
  NodeId add(ShareNode node);

  const ShareNode& operator[](NodeId node) const;
  [[nodiscard]] IdRange<NodeId> nodes() const;
  [[nodiscard]] std::vector<NodeId> children(NodeId node) const;
  [[nodiscard]] bool is_leaf(NodeId node) const;
  // A node is within itself.
  [[nodiscard]] bool is_within(NodeId node, NodeId ancestor) const;
  // Each node before its children.
  [[nodiscard]] std::vector<NodeId> depth_first() const;
  // "physics/ada", without the root. A stray is marked, since its user may also have a node.
  [[nodiscard]] std::string path(NodeId node) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace joulesim
