// Grid Engine's share tree: the node of each job, and the usage of each node.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/shares/active_nodes.hpp"
#include "policies/fairshare/sge/config.hpp"
#include "policies/fairshare/tree_settings.hpp"
#include "policies/fairshare/usage_meter.hpp"

namespace joulesim::sge {

class Accounts {
 public:
  Accounts(const Setup& setup, const Config& config);

  [[nodiscard]] const Shares& shares() const { return shares_; }
  [[nodiscard]] NodeId leaf_of(JobId job) const { return shares_.leaf_of[state_.jobs[job].owner]; }

  void charge(JobId job, const UsageRate& draw, int sign);
  // Does nothing if the scenario gives `usage`, which is the site's own figure for the time before the run.
  void add_past(const PastRun& run);

  // Updates usage() for the active nodes. A leaf created from `default` counts toward its ancestors only while active.
  // Returns the usage of such leaves that counts for the parent of `node`.
  double read(const ActiveNodes& active, NodeId node = {});
  [[nodiscard]] double usage(NodeId node) const { return nodes_[node].usage; }
  // The decayed usage of any node, active or not, without that of leaves below it that were created from `default`.
  [[nodiscard]] double stored(NodeId node) const;

 private:
  struct Node {
    ByResource<UsageAccount> accounts;
    double usage = 0;
    bool is_project = false;
    bool from_default = false;
    NodeId project;        // The project node that this node lies within, or the root if there is none.
    NodeId default_group;  // For a project: the group inside it that contains its `default` leaf, or the root.
  };

  [[nodiscard]] std::string_view project_of(const Owner& owner) const;
  void find_projects(const ShareTree& tree, const Setup& setup);
  // Finds the leaf called `name` within `project`. If `project` is the root, searches outside all projects.
  [[nodiscard]] std::optional<NodeId> leaf_in(NodeId project, std::string_view name, const LeafFinder& finder) const;
  NodeId leaf_for(const Owner& owner, LeafFinder& finder) const;
  void place_jobs(ShareTree tree, const Setup& setup);
  void start_from(const Setting* usage, const Setting* project_usage, Notes& notes);
  // The nodes whose usage includes the account of that user, of that user in a project, or of a project.
  [[nodiscard]] std::vector<NodeId> nodes_of_user(std::string_view user, std::string_view project) const;
  [[nodiscard]] std::vector<NodeId> nodes_of_project(std::string_view project) const;
  void add_with_groups(NodeId node, std::vector<NodeId>& nodes) const;
  template <class Change>
  void for_each_account(OwnerId owner, const UsageRate& draw, Change change);

  const State& state_;
  const Config& config_;
  std::set<std::string, std::less<>> projects_;
  Shares shares_;
  IdVector<NodeId, Node> nodes_;
  std::multimap<std::string, NodeId, std::less<>> by_name_;
  IdVector<OwnerId, std::vector<NodeId>> charged_;
  bool is_usage_given_ = false;
};

}  // namespace joulesim::sge
