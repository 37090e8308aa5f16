// The queue of a policy whose priorities change with time, at a cost that follows its lanes and not its jobs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "policies/priority/job_line.hpp"

namespace joulesim {

// A lane holds jobs, such as those of one user, whose scores never rise with their submit time. So only the front of
// each lane needs a score, and a pass merges the lanes.
class Lanes : public Priority {
 public:
  void add(JobId job) override;
  void rewind() final;
  std::optional<JobId> next(const Sieve& sieve) final;
  void take(JobId job) override;

 protected:
  using LaneKey = std::array<std::int64_t, 3>;

  explicit Lanes(const State& state) : state_(state), sizes_(sizes_of_requests(state)) {}

  [[nodiscard]] const State& state() const { return state_; }
  // Has the rest of this pass go by fresh scores.
  void rescore() { scored_ = false; }
  // For standings(). It does not prepare scores.
  std::vector<JobId> waiting_jobs();

  [[nodiscard]] virtual LaneKey lane_of(JobId job) const = 0;
  // Called whenever scores may have changed. Until the next call, they are asked only of the lanes of these jobs.
  virtual void prepare_scores(std::span<const JobId> /*fronts*/) {}
  // The highest goes first.
  virtual double score(JobId job) = 0;

 private:
  // The job that a lane's cursor is on.
  struct Front {
    std::int32_t queue_priority = 0;
    double score = 0;
    JobId job;
    JobLine* lane = nullptr;

    bool operator<(const Front& other) const;
  };

  void push_front_of(JobLine& lane, const Sieve& sieve);

  const State& state_;
  IdVector<RequestId, Size> sizes_;
  std::map<LaneKey, JobLine> lanes_;
  std::vector<std::map<LaneKey, JobLine>::node_type> spare_;  // Emptied lanes, kept to save allocations.
  std::vector<Front> fronts_;                                 // A heap, once scored.
  std::vector<JobId> front_jobs_;
  JobLine* given_from_ = nullptr;
  bool begun_ = false;
  bool scored_ = false;
};

}  // namespace joulesim
