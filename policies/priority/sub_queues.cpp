#include "policies/priority/sub_queues.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "base/spare_entries.hpp"
#include "policies/priority/ties.hpp"

namespace joulesim {

bool SubQueues::Front::operator<(const Front& other) const {
  return std::tie(queue_priority, score, other.job) < std::tie(other.queue_priority, other.score, job);
}

void SubQueues::add(JobId job) {
  find_or_reuse(sub_queues_, spare_, sub_queue_of(job), state_, sizes_)->second.add(job);
}

void SubQueues::take(JobId job) {
  const auto sub_queue = sub_queues_.find(sub_queue_of(job));
  sub_queue->second.take(job);
  if (!sub_queue->second.empty()) return;
  given_from_ = nullptr;
  spare_.push_back(sub_queues_.extract(sub_queue));
}

void SubQueues::rewind() {
  fronts_.clear();
  given_from_ = nullptr;
  begun_ = scored_ = false;
}

void SubQueues::push_front_of(SortedQueue& sub_queue, const QueueFilter& filter) {
  const auto job = sub_queue.next(filter);
  if (!job) return;
  fronts_.push_back(
      {state_.jobs.request(*job).queue_priority, scored_ ? without_noise(score(*job)) : 0, *job, &sub_queue});
  if (scored_) std::ranges::push_heap(fronts_, std::less{});
}

std::optional<JobId> SubQueues::next(const QueueFilter& filter) {
  if (!std::exchange(begun_, true)) {
    for (auto& [key, sub_queue] : sub_queues_) {
      sub_queue.rewind();
      push_front_of(sub_queue, filter);
    }
  }
  if (given_from_ != nullptr) push_front_of(*std::exchange(given_from_, nullptr), filter);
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
    if (filter.admits(sizes_[state_.jobs[front.job].request], state_.estimate(front.job))) {
      given_from_ = front.sub_queue;
      return front.job;
    }
    push_front_of(*front.sub_queue, filter);
  }
  return std::nullopt;
}

std::vector<JobId> SubQueues::waiting_jobs() {
  std::vector<JobId> jobs;
  for (auto& [key, sub_queue] : sub_queues_) {
    sub_queue.rewind();
    while (const auto job = sub_queue.next({.repeats = true})) jobs.push_back(*job);
  }
  return jobs;
}

}  // namespace joulesim
