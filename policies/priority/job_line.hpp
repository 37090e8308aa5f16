// Waiting jobs in order of submission, with a cursor that passes over what a sieve excludes in bulk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "policies/policy.hpp"

namespace joulesim {

IdVector<RequestId, Size> sizes_of_requests(const State& state);

// Its functions are those of Priority.
class JobLine {
 public:
  // `sizes` must outlive it.
  JobLine(const JobList& jobs, const IdVector<RequestId, Size>& sizes) : jobs_(jobs), sizes_(sizes) {}

  void add(JobId job);
  void rewind();
  std::optional<JobId> next(const Sieve& sieve);
  void take();

 private:
  // Consecutive jobs that are alike, such as the tasks of an array.
  struct Group {
    IdRange<JobId> jobs;
    Size size;
    Duration limit{};
  };

  struct Block {
    std::vector<Group> groups;
    // Lower bounds. They are exact again once a scan has been through the block.
    Size least_size;
    Duration least_limit = Duration::max();
    bool exact = true;

    void include(const Group& group);
    void tighten();
  };

  static constexpr std::size_t groups_in_a_block = 32;

  void insert_between(const Group& group);

  const JobList& jobs_;
  const IdVector<RequestId, Size>& sizes_;
  std::deque<Block> blocks_;  // None is empty, unless it is the only one.
  std::deque<Block>::iterator block_ = blocks_.end();
  std::size_t group_ = 0;
  bool given_ = false;  // The cursor is on the job that next() gave.
};

}  // namespace joulesim
