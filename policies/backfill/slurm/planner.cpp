#include "policies/backfill/slurm/planner.hpp"

#include <algorithm>

namespace joulesim::slurm {
namespace {

// The times at which batches of running jobs have all ended. The first reaches to the half minute after next from the
// first end on a usable node, and each further one twice as far. A batch ends only with a job on a usable node.
template <class Counts>
class EndBatches {
 public:
  EndBatches(const JobsByEnd& jobs, Duration linear_step, Counts counts)
      : jobs_(jobs), linear_step_(linear_step), counts_(counts), next_(jobs.begin()) {}

  Time next() {
    auto last = first_that_counts(next_);
    if (last == jobs_.end() || last->first.first == never) return never;
    if (base_ == never) base_ = floor_to(last->first.first, width_) + width_;
    if (last->first.first <= base_ + width_) {
      auto within = std::prev(jobs_.upper_bound({base_ + width_, RunningSlot{UINT32_MAX}}));
      last = first_that_counts(within);
      while (last == jobs_.end() || last->first.first == never) last = counts_(*(--within)->second) ? within : last;
    }
    next_ = std::next(last);
    const Time later = next_ == jobs_.end() || next_->first.first == never ? base_ : next_->first.first;
    if (linear_step_ > Duration{})
      width_ += std::max<std::int64_t>(1, (later - base_ - width_ + linear_step_ - Duration{1}) / linear_step_) *
                linear_step_;
    for (bool has_grown = linear_step_ > Duration{}; !has_grown || later > base_ + width_; has_grown = true)
      width_ *= 2;
    return last->first.first;
  }

 private:
  JobsByEnd::const_iterator first_that_counts(JobsByEnd::const_iterator from) const {
    return std::find_if(from, jobs_.end(), [&](const auto& any) { return counts_(*any.second); });
  }

  const JobsByEnd& jobs_;
  Duration linear_step_;
  Counts counts_;
  JobsByEnd::const_iterator next_;
  Time base_ = never;
  Duration width_ = std::chrono::seconds{30};
};

}  // namespace

void Planner::find_candidates(const HostSet* nodes) {
  const IdVector<HostId, Time>& not_before = state_.profile.not_before(*need_->demand);
  for (const Candidate& old : candidates_) usable_[old.host] = 0;
  candidates_.clear();
  for (const HostId host : not_before.ids()) {
    if (not_before[host] != never && is_among(host, nodes) && state_.free_resources.is_open(host) &&
        !(need_->avoid && need_->avoid(host)))
      candidates_.push_back({host, not_before[host]});
  }
}

// The end of the first reservation that keeps the job off the node, if it starts then. `start` if there is none.
Time Planner::blocked_until(HostId host, Time start) const {
  const SetAsideCalendar& calendar = state_.profile.calendar();
  if (!calendar.periods().empty()) {
    if (const SetAside* period =
            calendar.obstacle(state_.jobs[need_->job].owner, start, end_after(start, need_->limit), host))
      return period->to;
  }
  const NodeTable::Span* span = table_.conflict(host, start, end_after(start, need_->length));
  return span != nullptr ? span->to : start;
}

// A time before which too few nodes are both free and unreserved.
Time Planner::lower_bound(Time from) {
  times_.clear();
  for (const auto& [host, room_from] : candidates_) {
    Time start = std::max(from, room_from);
    for (Time before = Time::min(); start != never && std::exchange(before, start) != start;)
      start = blocked_until(host, start);
    times_.push_back(start);
  }
  if (times_.size() < fewest_nodes_) return never;
  const auto last = times_.begin() + static_cast<std::ptrdiff_t>(fewest_nodes_ - 1);
  std::ranges::nth_element(times_, last);
  return *last;
}

Time Planner::mark_usable(Time from) {
  Time later = never;
  times_.clear();
  for (const auto& [host, room_from] : candidates_) {
    const Time until = blocked_until(host, from);
    usable_[host] = until == from ? 1 : 0;
    until == from ? times_.push_back(room_from) : void(later = std::min(later, until));
  }
  return later;
}

bool Planner::is_on_usable(const RunningJob& run) const {
  return std::ranges::any_of(run.allocation, [&](const AllocationChunk& chunk) {
    return std::any_of(&usable_[chunk.hosts.first], &usable_[chunk.hosts.first] + chunk.hosts.size(), std::identity{});
  });
}

std::optional<NodePlan> Planner::choose_nodes(Time time) {
  const Demand& demand = *need_->demand;
  const Cluster& cluster = state_.cluster;
  const auto free_on = [&](HostId host) {
    return time == state_.now ? state_.free_resources.free(host) : state_.profile.room(host, time, time);
  };
  SupplyTally supply(demand, state_.now);
  for (const auto& [host, room_from] : candidates_) {
    if (usable_[host] != 0 && room_from <= time)
      supply.add(cluster.pool_of(host), demand.supply(free_on(host), cluster.pool_of(host)));
  }
  if (!supply.is_enough()) return std::nullopt;
  const SpeedBand* band = supply.sufficient_band();
  cons_tres_.begin(state_.jobs.request(need_->job), demand);
  for (const auto& [host, room_from] : candidates_) {
    if (usable_[host] != 0 && room_from <= time &&
        (band == nullptr || band->holds(cluster.pool(cluster.pool_of(host)).speed)))
      cons_tres_.offer(host, free_on(host), state_.free_resources.wake_class(host) != WakeClass::awake);
  }
  NodePlan plan{time};
  Unplaced rest(demand);
  const bool fits = cons_tres_.choose([&](HostId host) {
    const std::int32_t share = rest.share_within(demand, free_on(host), cluster.pool_of(host));
    if (share == 0) return 0;
    rest.place(demand, share, 1);
    plan.hosts.push_back(host);
    return share;
  });
  return fits ? std::optional(std::move(plan)) : std::nullopt;
}

// `times_` has the `room_from` of each usable node.
std::optional<NodePlan> Planner::will_run(Time latest) {
  if (times_.size() < fewest_nodes_) return std::nullopt;
  const auto last = times_.begin() + static_cast<std::ptrdiff_t>(fewest_nodes_ - 1);
  std::ranges::nth_element(times_, last);
  const Time earliest = *last;
  if (earliest > latest) return std::nullopt;
  if (earliest <= state_.now) {
    if (auto plan = choose_nodes(state_.now)) return plan;
  }
  EndBatches batches(state_.profile.jobs_by_end(), parameters_.bf_window_linear,
                     [this](const RunningJob& run) { return is_on_usable(run); });
  for (Time end = batches.next(); end != never && end <= latest; end = batches.next()) {
    if (end < earliest) continue;
    if (auto plan = choose_nodes(std::max(end, state_.now + Duration{1}))) return plan;
  }
  return std::nullopt;
}

// Slurm does not look at advance reservations again, so a plan may lie in one.
bool Planner::overlaps_reservation(const NodePlan& plan) const {
  const Time end = floor_to(end_after(plan.start, need_->length), parameters_.bf_resolution) - Duration{1};
  return std::ranges::any_of(plan.hosts,
                             [&](HostId host) { return table_.conflict(host, plan.start, end) != nullptr; });
}

std::optional<NodePlan> Planner::plan(const Need& need, const HostSet* nodes, Time from, Time latest) {
  need_ = &need;
  fewest_nodes_ = static_cast<std::size_t>(std::max(1, need.demand->fewest_hosts(nodes)));
  find_candidates(nodes);
  if (!table_.empty()) {
    const Time bound = lower_bound(from);
    if (bound > latest || bound == never) return std::nullopt;
    from = std::max(from, table_.last_end_by(bound));
  }
  while (from <= latest && from != never) {
    const Time later = mark_usable(from);
    std::optional<NodePlan> plan = will_run(std::min(later, latest));
    if (!plan) {
      from = later;
      continue;
    }
    if (plan->start <= from) return NodePlan{from, std::move(plan->hosts)};
    if (!overlaps_reservation(*plan)) return plan;
    from = plan->start;
  }
  return std::nullopt;
}

}  // namespace joulesim::slurm
