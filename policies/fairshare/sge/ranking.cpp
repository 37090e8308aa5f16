#include "policies/fairshare/sge/ranking.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "policies/priority/ties.hpp"

namespace joulesim::sge {
namespace {

auto ranks_lower(const State& state, std::span<const Unit> units) {
  return [&state, units](const auto& a, const auto& b) {
    return a.key != b.key ? a.key < b.key : is_senior(state, units[b.unit].job, units[a.unit].job);
  };
}

}  // namespace

Ranking::Ranking(const State& state, const Config& config, const ShareTree& tree, const JobsByShareNode& jobs_by_node,
                 const Entitlements& entitlements)
    : state_(state),
      config_(config),
      tree_(tree),
      jobs_by_node_(jobs_by_node),
      entitlements_(entitlements),
      carry_counts_(config.names('s')),
      nodes_(tree.nodes().size()) {
  for (const NodeId node : nodes_.ids()) nodes_[node].is_leaf = tree.is_leaf(node);
}

bool Ranking::open(NodeId node, NodeId branch) {
  Node& own = nodes_[node];
  if (own.is_leaf && !jobs_by_node_.has_pending(node)) return false;
  own.pot = entitlements_[node].of_parent * config_.share_tickets;
  own.divisor = static_cast<double>(1 + jobs_by_node_.running_slots(node));
  own.sources.clear();
  own.entries.clear();
  own.walk.reset();
  own.branch = branch;
  own.units_ranked = 0;
  if (own.is_leaf) leaves_.push_back(node);
  for (const NodeId child : jobs_by_node_.active().children(node)) {
    if (open(child, branch)) own.sources.push_back(child);
  }
  return own.is_leaf || !own.sources.empty();
}

// The "branches", which set the final tickets, are the children of the highest node with several active children.
void Ranking::begin() {
  most_tasks_ = std::min(config_.max_pending_tasks, state_.free_resources.free_cores() + 1);
  leaves_.clear();
  drawn_.clear();
  ranked_.clear();
  std::vector<NodeId>& sources = branches_;
  const ActiveNodes& active = jobs_by_node_.active();
  sources.assign(active.children(NodeId{}).begin(), active.children(NodeId{}).end());
  // Users who match no node have no shares, and are ignored in finding the branches.
  const auto placed =
      std::ranges::partition(sources, [&](NodeId node) { return tree_[node].origin == ShareNode::Origin::unmatched; });
  const std::size_t unmatched = sources.size() - placed.size();
  while (sources.size() == unmatched + 1 && !nodes_[sources.back()].is_leaf) {
    const std::span<const NodeId> children = active.children(sources.back());
    sources.pop_back();
    sources.insert(sources.end(), children.begin(), children.end());
  }
  std::erase_if(sources, [&](NodeId node) { return !open(node, node); });
}

Ranking::Entry Ranking::rank(NodeId node, std::uint32_t unit) {
  Node& own = nodes_[node];
  Unit& ranked = units_[unit];
  ranked.share_tickets = own.pot / own.divisor;
  own.divisor += state_.jobs.request(ranked.job).cores;
  return {without_noise((carry_counts_ ? ranked.carry : 0) + ranked.share_tickets), unit, node};
}

void Ranking::rank_all(NodeId node) {
  std::vector<Entry>& entries = nodes_[node].entries;
  for (const NodeId source : nodes_[node].sources) {
    rank_all(source);
    entries.insert(entries.end(), nodes_[source].entries.begin(), nodes_[source].entries.end());
  }
  const auto backwards = entries | std::views::reverse;
  const auto lower = ranks_lower(state_, units_);
  if (!std::ranges::is_sorted(backwards, lower)) std::ranges::sort(backwards, lower);
  for (Entry& entry : entries) entry = rank(node, entry.unit);
}

std::optional<Ranking::Entry> Ranking::rank_next(NodeId node) {
  Node& own = nodes_[node];
  if (!own.is_leaf) {
    const auto best = pop(own);
    return best ? std::optional(rank(node, best->unit)) : std::nullopt;
  }
  const auto unit = (own.walk ? *own.walk : own.walk.emplace(jobs_by_node_, node, most_tasks_)).next();
  if (!unit) return std::nullopt;
  drawn_.push_back(*unit);
  units_ = drawn_;
  return rank(node, static_cast<std::uint32_t>(drawn_.size() - 1));
}

std::optional<Ranking::Entry> Ranking::pop(Node& node) {
  std::vector<Entry>& heap = node.entries;
  for (const NodeId source : node.sources) {
    const auto entry = rank_next(source);
    if (!entry) continue;
    heap.push_back(*entry);
    std::ranges::push_heap(heap, ranks_lower(state_, units_));
  }
  node.sources.clear();
  if (heap.empty()) return std::nullopt;
  std::ranges::pop_heap(heap, ranks_lower(state_, units_));
  const Entry best = heap.back();
  heap.pop_back();
  node.sources.push_back(best.source);
  return best;
}

double Ranking::most_tickets() const {
  double most = 0;
  for (const NodeId branch : branches_) most = std::max(most, most_tickets(branch));
  return most;
}

std::optional<double> Ranking::tickets_of(JobId job, NodeId leaf, bool ranks_more) {
  const NodeId branch = nodes_[leaf].branch;
  Node& own = nodes_[branch];
  if (branch == leaf)
    return own.pot / (own.divisor + static_cast<double>(jobs_by_node_.slots_before(job, most_tasks_)));
  const JobId unit = jobs_by_node_.unit_of(job, most_tasks_);
  for (std::int64_t more = ranks_more ? 1 + own.units_ranked / 2 : 0; more > 0 && !ranked_.contains(unit); --more) {
    const std::optional<Entry> entry = rank_next(branch);
    if (!entry) throw std::logic_error("a pending job is missing from the share tree");
    const Unit& next = units_[entry->unit];
    ranked_[next.job] = next.share_tickets;
    ++own.units_ranked;
  }
  const auto found = ranked_.find(unit);
  return found != ranked_.end() ? std::optional(found->second) : std::nullopt;
}

void Ranking::give_tickets(std::span<Unit> units) {
  units_ = units;
  for (std::uint32_t at = 0; at < units.size(); ++at) {
    const double job_share = state_.jobs.request(units[at].job).job_share;
    nodes_[units[at].leaf].entries.push_back(
        {carry_counts_ ? without_noise(units[at].carry + 0.01 * job_share) : job_share, at});
  }
  for (const NodeId source : branches_) rank_all(source);
}

}  // namespace joulesim::sge
