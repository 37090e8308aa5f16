// The base class for a priority policy that is a single scoring function. The job with the highest score goes first.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "policies/priority/sorted_queue.hpp"

namespace joulesim {

// Ties go to the earlier submission. For scores that change with time, SubQueues is faster where its condition holds.
class Scored : public Priority {
 public:
  void add(JobId job) final;
  void rewind() final { begun_ = false; }
  std::optional<JobId> next(const QueueFilter& filter) final;
  void take(JobId job) final;
  PriorityFactors priority_factors() override;

 protected:
  enum class Asked : std::uint8_t {
    once,            // score() is called when the job joins the queue.
    at_each_instant  // score() is called for every pending job, at each instant with a pass.
  };

  Scored(const State& state, Asked asked);

  [[nodiscard]] const State& state() const { return state_; }
  virtual double score(JobId job) = 0;

 private:
  double rank(JobId job);
  void rescore();

  const State& state_;
  Asked asked_;
  IdVector<RequestId, Size> sizes_;
  std::map<JobId, double> ranks_;
  std::optional<SortedQueue> queue_;
  Time scored_at_ = never;
  bool begun_ = false;
};

}  // namespace joulesim
