// Restricts a rule to the jobs of certain queues, users, groups and projects.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "models/notes.hpp"
#include "text/setting.hpp"

namespace joulesim {

class OwnerPatterns {
 public:
  OwnerPatterns() = default;
  // Reads `queues`, `users`, `groups`, `projects`, `accounts`, `qos` and `pes` from `table`. Each is a glob or a list
  // of globs; "!glob" excludes.
  explicit OwnerPatterns(const Setting& table);

  [[nodiscard]] bool match(const Owner& owner, const Names& names) const;
  // The fields of Owner that match() examines.
  [[nodiscard]] std::vector<Name Owner::*> fields() const;
  // Warns about each glob, other than an exclusion, that matches none of `owners`.
  void review(const std::vector<Owner>& owners, const Names& names, Notes& notes) const;

 private:
  struct Condition {
    Name Owner::* field;
    std::string key;
    bool is_from_command_line = false;
    std::vector<std::string> globs;
  };

  std::vector<Condition> conditions_;
};

class JobFilter {
 public:
  // Matches every owner in `jobs` against the OwnerPatterns of `table` once, so that admits() is a lookup.
  JobFilter(const Setting& table, const JobList& jobs, Notes& notes);

  [[nodiscard]] bool admits(JobId job) const { return admitted_[jobs_[job].owner] != 0; }

 private:
  const JobList& jobs_;
  IdVector<OwnerId, std::uint8_t> admitted_;
};

}  // namespace joulesim
