// The base class for priorities that change with time. Its cost grows with the number of sub-queues, not of jobs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "policies/priority/sorted_queue.hpp"

namespace joulesim {

// Within a sub-queue, such as one user's jobs, a later submission must never score higher than an earlier one. So only
// the front job of each sub-queue needs a score, and a pass merges the sub-queues.
class SubQueues : public Priority {
 public:
  void add(JobId job) override;
  void rewind() final;
  std::optional<JobId> next(const QueueFilter& filter) final;
  void take(JobId job) override;

 protected:
  using SubQueueKey = std::array<std::int64_t, 3>;

  explicit SubQueues(const State& state) : state_(state), sizes_(sizes_of_requests(state)) {}

  [[nodiscard]] const State& state() const { return state_; }
  // Makes the rest of this pass use freshly computed scores.
  void rescore() { scored_ = false; }
  // Lists all queued jobs, for priority_factors(). It does not call prepare_scores().
  std::vector<JobId> waiting_jobs();

  [[nodiscard]] virtual SubQueueKey sub_queue_of(JobId job) const = 0;
  // Called whenever scores may have changed. Until the next call, only jobs in the sub-queues of `fronts` are scored.
  virtual void prepare_scores(std::span<const JobId> /*fronts*/) {}
  // The job with the highest score goes first.
  virtual double score(JobId job) = 0;

 private:
  // The job at a sub-queue's cursor.
  struct Front {
    std::int32_t queue_priority = 0;
    double score = 0;
    JobId job;
    SortedQueue* sub_queue = nullptr;

    bool operator<(const Front& other) const;
  };

  void push_front_of(SortedQueue& sub_queue, const QueueFilter& filter);

  const State& state_;
  IdVector<RequestId, Size> sizes_;
  std::map<SubQueueKey, SortedQueue> sub_queues_;
  std::vector<std::map<SubQueueKey, SortedQueue>::node_type> spare_;  // Empty sub-queues, kept to save allocations.
  std::vector<Front> fronts_;                                         // A heap, once scored.
  std::vector<JobId> front_jobs_;
  SortedQueue* given_from_ = nullptr;
  bool begun_ = false;
  bool scored_ = false;
};

}  // namespace joulesim
