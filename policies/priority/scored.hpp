// The base class for a priority policy that is a single scoring function. The job with the highest score goes first.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "policies/priority/sub_queues.hpp"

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
  struct Queue final : RankedQueue {
    Queue(const State& state, const std::map<JobId, double>& all) : RankedQueue(state), ranks(all) {}

    [[nodiscard]] std::pair<double, std::int64_t> rank(JobId job) const override { return {ranks.at(job), 0}; }
    using RankedQueue::clear;

    const std::map<JobId, double>& ranks;
  };

  double rank(JobId job);
  void rescore();

  const State& state_;
  Asked asked_;
  std::map<JobId, double> ranks_;
  Queue queue_;
  Time scored_at_ = never;
  bool begun_ = false;
};

}  // namespace joulesim
