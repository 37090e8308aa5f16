#include "policies/fairshare/sge/cycle.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "policies/fairshare/sge/holdings.hpp"
#include "policies/priority/ties.hpp"

namespace joulesim::sge {
namespace {

bool has_override_tickets(const Config& config, const JobList& jobs) {
  return config.override_tickets.amounts.size() > 1 ||
         std::ranges::any_of(jobs.requests, [](const Request& request) { return request.override_tickets > 0; });
}

bool only_share_tickets_count(const Config& config, const JobList& jobs) {
  const auto is_plain = [&](const Request& request) {
    return request.job_share == 0 && (request.priority == 0 || config.priority_weight == 0);
  };
  return config.ticket_weight > 0 && config.urgency_weight == 0 && config.functional_tickets == 0 &&
         !has_override_tickets(config, jobs) && std::ranges::all_of(jobs.requests, is_plain);
}

auto stands_behind(const JobList& jobs) {
  return [&jobs](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : is_senior(jobs, b.second->job, a.second->job);
  };
}

}  // namespace

Cycle::Cycle(const State& state, const Config& config, Accounts& accounts, const JobsByShareNode& jobs_by_node)
    : state_(state),
      config_(config),
      accounts_(accounts),
      jobs_by_node_(jobs_by_node),
      entitlements_(accounts, config.compensation_factor),
      of_running_(accounts, config.compensation_factor),
      ranking_(state, config, accounts.shares().tree, jobs_by_node, entitlements_),
      tree_alone_decides_(only_share_tickets_count(config, state.jobs)),
      has_override_tickets_(has_override_tickets(config, state.jobs)) {}

void Cycle::begin(bool in_full) {
  if (const std::pair moment(state_.now, jobs_by_node_.revision()); std::exchange(entitled_at_, moment) != moment) {
    accounts_.read(jobs_by_node_.active());
    entitlements_.compute(jobs_by_node_.active());
  }
  ranking_.begin();
  dispatched_.clear();
  in_full_ = in_full || !tree_alone_decides_;
  if (!in_full_) return;
  list_units();
  give_tickets();
  weigh_pending();
}

const Unit* Cycle::pending(std::size_t place, const QueueFilter& filter, const Refused& refused) {
  while (place >= dispatched_.size()) {
    const auto unit = in_full_ ? best_left(filter) : ranking_.next(filter, refused);
    if (!unit) return nullptr;
    dispatched_.push_back(*unit);
  }
  return &dispatched_[place];
}

std::optional<Unit> Cycle::best_left(const QueueFilter& filter) {
  const auto is_excluded = [&](const auto& entry) {
    const Unit& unit = *entry.second;
    return unit.end == unit.place + 1 &&
           !filter.admits(jobs_by_node_.sizes()[state_.jobs[unit.job].request], state_.estimate(unit.job));
  };
  if (!left_.empty() && is_excluded(left_.front())) {
    std::erase_if(left_, is_excluded);
    std::ranges::make_heap(left_, stands_behind(state_.jobs));
  }
  if (left_.empty()) return std::nullopt;
  std::ranges::pop_heap(left_, stands_behind(state_.jobs));
  const Unit* best = left_.back().second;
  left_.pop_back();
  return *best;
}

void Cycle::list_units() {
  pending_.clear();
  for (const NodeId leaf : ranking_.leaves()) {
    JobsByShareNode::Walk walk;
    while (const auto unit = walk.next(jobs_by_node_, leaf, ranking_.most_tasks())) pending_.push_back(*unit);
  }
  running_.clear();
  for (const auto& [end, step] : state_.timeline.steps()) {
    for (const RunningJob* run : step.running) {
      if (!run->suspended) running_.push_back({run->job, accounts_.leaf_of(run->job)});
    }
  }
}

void Cycle::give_tickets() {
  std::string order = config_.hierarchy;
  std::ranges::copy_if(std::string_view("ofs"), std::back_inserter(order),
                       [&](char policy) { return !config_.names(policy); });
  for (const char policy : order) {
    if (policy == 'o' && has_override_tickets_) give_override_tickets(config_, state_.jobs, running_, pending_);
    if (policy == 'f') give_functional_tickets(config_, state_.jobs, running_, pending_);
    if (policy != 's' || config_.share_tickets == 0) continue;
    ranking_.give_tickets(pending_);
    for (Unit& unit : pending_) unit.carry += config_.names('s') ? unit.share_tickets : 0;
  }

  // Running units are valued twice: beside the pending ones, and then alone. Both count for the most tickets.
  tickets_ = {};
  for (const Unit& unit : pending_) tickets_.most = std::max(tickets_.most, unit.tickets());
  share_among_running(entitlements_);
  ActiveNodes busy(accounts_.shares().tree);
  for (const Unit& unit : running_) {
    if (busy.count(unit.leaf) == 0) busy.add(unit.leaf, 1);
  }
  of_running_.compute(busy);
  share_among_running(of_running_);
}

void Cycle::share_among_running(const Entitlements& entitlements) {
  struct Sums {
    double units = 0;
    double job_shares = 0;
  };
  IdVector<NodeId, Sums> sums(accounts_.shares().tree.nodes().size());
  for (const Unit& unit : running_) {
    ++sums[unit.leaf].units;
    sums[unit.leaf].job_shares += state_.jobs.request(unit.job).job_share;
  }
  for (Unit& unit : running_) {
    const auto [units, job_shares] = sums[unit.leaf];
    const double pot = entitlements[unit.leaf].short_term * config_.share_tickets;
    unit.share_tickets = job_shares > 0
                             ? std::floor(without_noise(pot * state_.jobs.request(unit.job).job_share / job_shares))
                             : pot / units;
    tickets_.most = std::max(tickets_.most, unit.tickets());
  }
}

Cycle::Priority Cycle::urgency(JobId job) const {
  const Request& request = state_.jobs.request(job);
  return {.rrcontr = request.cores * (config_.slot_urgency + request.gpus * config_.gpu_urgency),
          .wtcontr = config_.waiting_time_weight * to_seconds(state_.now - state_.jobs[job].submit),
          .dlcontr = request.deadline == never
                         ? 0
                         : config_.deadline_weight / std::max(to_seconds(request.deadline - state_.now), 1.0)};
}

Cycle::Priority Cycle::priority(const Unit& unit) const {
  Priority terms = urgency(unit.job);
  terms.ntckts = tickets_.normalised(without_noise(unit.tickets()));
  terms.nurg = urgency_.normalised(terms.rrcontr + terms.wtcontr + terms.dlcontr);
  terms.npprior = (std::clamp(state_.jobs.request(unit.job).priority, -1023, 1024) + 1024) / 2048.0;
  terms.prior = config_.urgency_weight * terms.nurg + config_.ticket_weight * terms.ntckts +
                config_.priority_weight * terms.npprior;
  return terms;
}

void Cycle::weigh_pending() {
  urgency_ = {std::numeric_limits<double>::max(), 0};
  for (const std::vector<Unit>* units : {&pending_, &running_}) {
    for (const Unit& unit : *units) {
      const Priority terms = urgency(unit.job);
      const double sum = terms.rrcontr + terms.wtcontr + terms.dlcontr;
      urgency_ = {std::min(urgency_.least, sum), std::max(urgency_.most, sum)};
    }
  }
  left_.resize(pending_.size());
  for (std::size_t at = 0; at < left_.size(); ++at) {
    left_[at] = {priority(pending_[at]).prior, &pending_[at]};
    // An array's tasks start in turn, so none stands before the one ahead of it.
    if (at > 0 && same_array(state_.jobs[pending_[at - 1].job], state_.jobs[pending_[at].job]))
      left_[at].first = std::min(left_[at].first, left_[at - 1].first);
  }
  std::ranges::make_heap(left_, stands_behind(state_.jobs));
}

}  // namespace joulesim::sge
