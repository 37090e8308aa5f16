// Pending jobs in a fixed order, with a cursor that skips whole blocks of jobs that a QueueFilter excludes.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "policies/policy.hpp"

namespace joulesim {

// See Priority for the functions. Jobs are sorted by descending queue priority, then ascending rank, then submission
// order. take() must be given the same rank for a job as add() was.
class SortedQueue {
 public:
  // `sizes` must outlive the queue.
  SortedQueue(const State& state, const IdVector<RequestId, Size>& sizes) : state_(state), sizes_(sizes) {}

  [[nodiscard]] bool empty() const { return blocks_.empty() || blocks_.front().groups.empty(); }

  void add(JobId job, double rank = 0);
  void rewind();
  std::optional<JobId> next(const QueueFilter& filter);
  void take(JobId job, double rank = 0);

 private:
  struct Place {
    std::int64_t tier = 0;
    double rank = 0;

    auto operator<=>(const Place&) const = default;
  };

  // Consecutive jobs that are equivalent (State::alike), such as the tasks of a job array.
  struct Group {
    IdRange<JobId> jobs;
    Size size;
    Duration estimate{};
    Place place;

    [[nodiscard]] bool precedes(JobId job, const Place& other) const {
      return place != other ? place < other : jobs.last <= job;
    }
  };

  struct Block {
    std::vector<Group> groups;
    // Lower bounds over the groups. Removals loosen them, and a full scan of the block makes them exact again.
    Size least_size;
    Duration least_estimate = Duration::max();
    bool exact = true;

    void include(const Group& group);
    void tighten();
  };

  static constexpr std::size_t groups_in_a_block = 32;

  [[nodiscard]] Place place_of(JobId job, double rank) const {
    return {-std::int64_t{state_.jobs.request(job).queue_priority}, rank};
  }
  // Puts the cursor on the first group that does not precede the job. There must be one.
  void seek(JobId job, const Place& place);
  // Appends the job to the group and returns true if it is equivalent to the group's jobs and directly follows them.
  bool extend(Group& group, JobId job, const Place& place) const;
  void insert_between(const Group& group);

  const State& state_;
  const IdVector<RequestId, Size>& sizes_;
  std::deque<Block> blocks_;  // No block is empty, unless it is the only one.
  std::deque<Block>::iterator block_ = blocks_.end();
  std::size_t group_ = 0;
  std::optional<JobId> given_;  // The job that next() returned last. The cursor is on its group.
};

}  // namespace joulesim
