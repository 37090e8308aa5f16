// Waiting jobs in a fixed order, with a cursor that passes over what a sieve excludes in bulk.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "policies/policy.hpp"

namespace joulesim {

// Its functions are those of Priority. Jobs stand by falling queue priority, then by rising rank, then by submission.
// A job's rank must be the same whenever it is given.
class JobLine {
 public:
  // `sizes` must outlive it.
  JobLine(const State& state, const IdVector<RequestId, Size>& sizes) : state_(state), sizes_(sizes) {}

  [[nodiscard]] bool empty() const { return blocks_.empty() || blocks_.front().groups.empty(); }

  void add(JobId job, double rank = 0);
  void rewind();
  std::optional<JobId> next(const Sieve& sieve);
  void take(JobId job, double rank = 0);

 private:
  struct Place {
    std::int64_t tier = 0;
    double rank = 0;

    auto operator<=>(const Place&) const = default;
  };

  // Consecutive jobs that are alike, such as the tasks of an array.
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
    // Lower bounds. They are exact again once a scan has been through the block.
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
  // False unless the job can join the end of the group.
  bool extend(Group& group, JobId job, const Place& place) const;
  void insert_between(const Group& group);

  const State& state_;
  const IdVector<RequestId, Size>& sizes_;
  std::deque<Block> blocks_;  // None is empty, unless it is the only one.
  std::deque<Block>::iterator block_ = blocks_.end();
  std::size_t group_ = 0;
  std::optional<JobId> given_;  // The cursor is on its group.
};

}  // namespace joulesim
