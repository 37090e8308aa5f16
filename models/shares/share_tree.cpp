#include "models/shares/share_tree.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/graph/visitors.hpp>
#include <iterator>

namespace joulesim {

struct ShareTree::Graph : boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, ShareNode> {};

ShareTree::ShareTree() : graph_(std::make_unique<Graph>()) { boost::add_vertex(ShareNode{.shares = 1}, *graph_); }
ShareTree::ShareTree(ShareTree&&) noexcept = default;
ShareTree& ShareTree::operator=(ShareTree&&) noexcept = default;
ShareTree::~ShareTree() = default;

NodeId ShareTree::add(ShareNode node) {
  const auto vertex = boost::add_vertex(*graph_);
  boost::add_edge(node.parent.value, vertex, *graph_);
  (*graph_)[vertex] = std::move(node);
  return NodeId{vertex};
}

const ShareNode& ShareTree::operator[](NodeId node) const { return (*graph_)[node.value]; }
IdRange<NodeId> ShareTree::nodes() const { return {NodeId{}, NodeId{boost::num_vertices(*graph_)}}; }
bool ShareTree::is_leaf(NodeId node) const { return node != NodeId{} && boost::out_degree(node.value, *graph_) == 0; }

std::vector<NodeId> ShareTree::children(NodeId node) const {
  const auto [first, last] = boost::adjacent_vertices(node.value, *graph_);
  return std::vector<NodeId>(first, last);
}

bool ShareTree::is_within(NodeId node, NodeId ancestor) const {
  while (node > ancestor) node = (*this)[node].parent;
  return node == ancestor;
}

std::vector<NodeId> ShareTree::depth_first() const {
  std::vector<std::size_t> order;
  std::vector<boost::default_color_type> colors(nodes().size());
  const auto visitor = boost::make_dfs_visitor(
      boost::write_property(boost::identity_property_map(), std::back_inserter(order), boost::on_discover_vertex()));
  boost::depth_first_visit(*graph_, 0, visitor, colors.data());
  return std::vector<NodeId>(order.begin(), order.end());
}

std::string ShareTree::path(NodeId node) const {
  const ShareNode& own = (*this)[node];
  if (own.origin == ShareNode::Origin::unmatched) return own.name + " (no node)";
  return own.parent == NodeId{} ? own.name : path(own.parent) + "/" + own.name;
}

}  // namespace joulesim
