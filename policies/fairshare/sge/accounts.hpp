// Grid Engine's share tree: the node of each job, and the usage of each node.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/shares/active_nodes.hpp"
#include "policies/fairshare/metered.hpp"
#include "policies/fairshare/sge/config.hpp"
#include "policies/fairshare/tree_settings.hpp"

namespace joulesim::sge {

class Accounts {
 public:
  Accounts(const Setup& setup, const Config& config);

  [[nodiscard]] const Shares& shares() const { return shares_; }
  [[nodiscard]] NodeId leaf_of(JobId job) const { return shares_.leaf_of[state_.jobs[job].owner]; }

  void charge(JobId job, const Draw& draw, int sign);

  // Brings usage() up to date for the active nodes. A leaf made from `default` counts for its groups only while active.
  void read(const ActiveNodes& active);
  [[nodiscard]] double usage(NodeId node) const { return nodes_[node].usage; }
  // Without such leaves, and for any node.
  [[nodiscard]] double stored(NodeId node) const;

 private:
  struct Node {
    ByResource<UsageAccount> accounts;
    double usage = 0;
    bool is_project = false;
    bool from_default = false;
    NodeId project;        // The one that it lies within, or the root.
    NodeId default_group;  // Of a project: the group within it that has its `default` leaf, or the root.
  };

  [[nodiscard]] std::string_view project_of(const Owner& owner) const;
  void find_projects(const ShareTree& tree, const Setup& setup);
  // Outside all projects, for the root.
  [[nodiscard]] std::optional<NodeId> leaf_in(NodeId project, std::string_view name, const LeafFinder& finder) const;
  NodeId leaf_for(const Owner& owner, LeafFinder& finder) const;
  void place_jobs(ShareTree tree, const Setup& setup);
  void start_from(const Setting* usage, const Setting* project_usage, Notes& notes);
  // The nodes whose usage includes the account of that user, of that user in a project, or of a project.
  [[nodiscard]] std::vector<NodeId> nodes_of_user(std::string_view user, std::string_view project) const;
  [[nodiscard]] std::vector<NodeId> nodes_of_project(std::string_view project) const;
  void add_with_groups(NodeId node, std::vector<NodeId>& nodes) const;
  // Returns the usage of the leaves made from `default` that count for the node's parent.
  double read(const ActiveNodes& active, NodeId node);

  const State& state_;
  const Config& config_;
  std::set<std::string, std::less<>> projects_;
  Shares shares_;
  IdVector<NodeId, Node> nodes_;
  std::multimap<std::string, NodeId, std::less<>> by_name_;
  IdVector<OwnerId, std::vector<NodeId>> charged_;
};

}  // namespace joulesim::sge
