#include "policies/priority/scored.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "policies/plugin_checks/error_context.hpp"

namespace joulesim {

Scored::Scored(const State& state, Asked asked) : state_(state), asked_(asked), queue_(state, ranks_) {}

double Scored::rank(JobId job) {
  const double figure = concerning(job, [&] { return score(job); });
  if (std::isnan(figure)) throw ContractViolation(job, "gave it a score that is not a number", "Return a number.");
  return -figure;
}

void Scored::add(JobId job) {
  const bool is_due = asked_ == Asked::once || scored_at_ == state_.now;
  ranks_[job] = is_due ? rank(job) : 0;
  queue_.add(job);
}

void Scored::take(JobId job) {
  queue_.take(job);
  ranks_.erase(job);
}

void Scored::rescore() {
  if (asked_ == Asked::once || std::exchange(scored_at_, state_.now) == state_.now) return;
  std::vector<std::pair<double, JobId>> order;
  order.reserve(ranks_.size());
  for (auto& [job, own] : ranks_) order.emplace_back(own = rank(job), job);
  std::ranges::sort(order);
  queue_.clear();
  for (const auto& [own, job] : order) queue_.add(job);
}

std::optional<JobId> Scored::next(const QueueFilter& filter) {
  if (!std::exchange(begun_, true)) {
    rescore();
    queue_.rewind();
  }
  return queue_.next(filter);
}

PriorityFactors Scored::priority_factors() {
  rescore();
  PriorityFactors priority_factors{.job_columns = {{"score", 3}}};
  for (const auto& [job, own] : ranks_) priority_factors.jobs[job] = {-own};
  return priority_factors;
}

}  // namespace joulesim
