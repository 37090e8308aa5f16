#include "policies/fairshare/sge/ranking.hpp"

#include <algorithm>

#include "policies/priority/ties.hpp"

namespace joulesim::sge {

Ranking::Ranking(const State& state, const Config& config, const ShareTree& tree, const Roster& roster,
                 const Entitlements& entitlements)
    : state_(state),
      config_(config),
      tree_(tree),
      roster_(roster),
      entitlements_(entitlements),
      nodes_(tree.nodes().size()) {
  for (const NodeId node : nodes_.ids()) nodes_[node].is_leaf = tree.is_leaf(node);
}

bool Ranking::open(NodeId node) {
  Node& own = nodes_[node];
  if (own.is_leaf && roster_.pending(node).empty()) return false;
  own.pot = entitlements_[node].of_parent * config_.share_tickets;
  own.divisor = static_cast<double>(1 + roster_.running_slots(node));
  own.sources.clear();
  own.heap.clear();
  own.walk = {};
  if (own.is_leaf) leaves_.push_back(node);
  for (const NodeId child : roster_.active().children(node)) {
    if (open(child)) own.sources.push_back(child);
  }
  return own.is_leaf || !own.sources.empty();
}

// Only the level below the top sets the amounts. The top is the first node, from the root, at which work divides.
void Ranking::begin() {
  most_tasks_ = std::min(config_.max_pending_tasks, state_.vacancy.free_cores() + 1);
  all_at_once_ = false;
  leaves_.clear();
  drawn_.clear();
  top_.heap.clear();
  std::vector<NodeId>& sources = top_.sources;
  const ActiveNodes& active = roster_.active();
  sources.assign(active.children(NodeId{}).begin(), active.children(NodeId{}).end());
  // Those who match no node have no shares, and no part in finding the top.
  const auto placed =
      std::ranges::partition(sources, [&](NodeId node) { return tree_[node].origin == ShareNode::Origin::stray; });
  const std::size_t strays = sources.size() - placed.size();
  while (sources.size() == strays + 1 && !nodes_[sources.back()].is_leaf) {
    const std::span<const NodeId> children = active.children(sources.back());
    sources.pop_back();
    sources.insert(sources.end(), children.begin(), children.end());
  }
  std::erase_if(sources, [&](NodeId node) { return !open(node); });
}

namespace {

auto ranks_lower(const JobList& jobs, std::span<const Unit> units) {
  return [&jobs, units](const auto& a, const auto& b) {
    return a.key != b.key ? a.key < b.key : is_senior(jobs, units[b.unit].job, units[a.unit].job);
  };
}

}  // namespace

void Ranking::push(Node& node, const Entry& entry) {
  node.heap.push_back(entry);
  std::ranges::push_heap(node.heap, ranks_lower(state_.jobs, units_));
}

std::optional<Ranking::Entry> Ranking::pop(Node& node) {
  for (const NodeId source : node.sources) {
    // With a carry, a node's keys need not fall.
    for (auto entry = rank_next(source); entry; entry = all_at_once_ ? rank_next(source) : std::nullopt)
      push(node, *entry);
  }
  node.sources.clear();
  if (node.heap.empty()) return std::nullopt;
  std::ranges::pop_heap(node.heap, ranks_lower(state_.jobs, units_));
  const Entry best = node.heap.back();
  node.heap.pop_back();
  if (!all_at_once_) node.sources.push_back(best.source);
  return best;
}

std::optional<Ranking::Entry> Ranking::rank_next(NodeId node) {
  Node& own = nodes_[node];
  std::optional<Entry> entry;
  if (all_at_once_ || !own.is_leaf) {
    entry = pop(own);
  } else if (const auto unit = own.walk.next(roster_, node, most_tasks_)) {
    entry = Entry{.unit = static_cast<std::uint32_t>(drawn_.size())};
    drawn_.push_back(*unit);
    units_ = drawn_;
  }
  if (!entry) return std::nullopt;
  Unit& unit = units_[entry->unit];
  unit.share_tickets = own.pot / own.divisor;
  own.divisor += state_.jobs.request(unit.job).cores;
  return Entry{without_noise((config_.names('s') ? unit.carry : 0) + unit.share_tickets), entry->unit, node};
}

std::optional<Unit> Ranking::next() {
  const auto entry = pop(top_);
  return entry ? std::optional(units_[entry->unit]) : std::nullopt;
}

void Ranking::give_tickets(std::span<Unit> units) {
  all_at_once_ = true;
  units_ = units;
  for (std::uint32_t at = 0; at < units.size(); ++at) {
    const double job_share = state_.jobs.request(units[at].job).job_share;
    push(nodes_[units[at].leaf],
         {config_.names('s') ? without_noise(units[at].carry + 0.01 * job_share) : job_share, at});
  }
  for (const NodeId source : top_.sources) {
    while (rank_next(source)) {
    }
  }
}

}  // namespace joulesim::sge
