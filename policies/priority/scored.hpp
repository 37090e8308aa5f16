// The queue of a policy that is one function: the job with the highest score goes first.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "policies/priority/job_line.hpp"

namespace joulesim {

// Equal scores go by submission. Lanes is the faster base for scores that change, where it applies.
class Scored : public Priority {
 public:
  void add(JobId job) final;
  void rewind() final { begun_ = false; }
  std::optional<JobId> next(const Sieve& sieve) final;
  void take(JobId job) final;
  Standings standings() override;

 protected:
  enum class Asked : std::uint8_t {
    once,            // When the job joins the queue.
    at_each_instant  // For every waiting job, at each instant with a pass.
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
  std::optional<JobLine> line_;
  Time scored_at_ = never;
  bool begun_ = false;
};

}  // namespace joulesim
