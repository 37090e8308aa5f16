#include "policies/priority/lanes.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "models/spare_entries.hpp"
#include "policies/priority/ties.hpp"

namespace joulesim {

bool Lanes::Front::operator<(const Front& other) const {
  return std::tie(queue_priority, score, other.job) < std::tie(other.queue_priority, other.score, job);
}

void Lanes::add(JobId job) { find_or_reuse(lanes_, spare_, lane_of(job), state_, sizes_)->second.add(job); }

void Lanes::take(JobId job) {
  const auto lane = lanes_.find(lane_of(job));
  lane->second.take(job);
  if (!lane->second.empty()) return;
  given_from_ = nullptr;
  spare_.push_back(lanes_.extract(lane));
}

void Lanes::rewind() {
  fronts_.clear();
  given_from_ = nullptr;
  begun_ = scored_ = false;
}

void Lanes::push_front_of(JobLine& lane, const Sieve& sieve) {
  const auto job = lane.next(sieve);
  if (!job) return;
  fronts_.push_back({state_.jobs.request(*job).queue_priority, scored_ ? without_noise(score(*job)) : 0, *job, &lane});
  if (scored_) std::ranges::push_heap(fronts_, std::less{});
}

std::optional<JobId> Lanes::next(const Sieve& sieve) {
  if (!std::exchange(begun_, true)) {
    for (auto& [key, lane] : lanes_) {
      lane.rewind();
      push_front_of(lane, sieve);
    }
  }
  if (given_from_ != nullptr) push_front_of(*std::exchange(given_from_, nullptr), sieve);
  if (!scored_ && fronts_.size() > 1) {
    front_jobs_.resize(fronts_.size());
    std::ranges::transform(fronts_, front_jobs_.begin(), &Front::job);
    prepare_scores(front_jobs_);
    for (Front& front : fronts_) front.score = without_noise(score(front.job));
    std::ranges::make_heap(fronts_, std::less{});
    scored_ = true;
  }
  while (!fronts_.empty()) {
    std::ranges::pop_heap(fronts_, std::less{});
    const Front front = fronts_.back();
    fronts_.pop_back();
    if (sieve.admits(sizes_[state_.jobs[front.job].request], state_.estimate(front.job))) {
      given_from_ = front.lane;
      return front.job;
    }
    push_front_of(*front.lane, sieve);
  }
  return std::nullopt;
}

std::vector<JobId> Lanes::waiting_jobs() {
  std::vector<JobId> jobs;
  for (auto& [key, lane] : lanes_) {
    lane.rewind();
    while (const auto job = lane.next({.repeats = true})) jobs.push_back(*job);
  }
  return jobs;
}

}  // namespace joulesim
