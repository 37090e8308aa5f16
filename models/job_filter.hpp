// Narrows a rule to some queues, users, groups and projects.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

class OwnerPatterns {
 public:
  OwnerPatterns() = default;
  // From the `queues`, `users`, `groups` and `projects` of `table`, each a glob or a list of them.
  explicit OwnerPatterns(const Setting& table);

  [[nodiscard]] bool match(const Owner& owner, const Names& names) const;
  // The fields that it looks at.
  [[nodiscard]] std::vector<Name Owner::*> fields() const;
  // Warns of a glob that none of them has.
  void review(const std::vector<Owner>& owners, const Names& names, Notes& notes) const;

 private:
  struct Condition {
    Name Owner::* field;
    std::string key;
    std::vector<std::string> globs;
  };

  std::vector<Condition> conditions_;
};

class JobFilter {
 public:
  // See OwnerPatterns.
  JobFilter(const Setting& table, const JobList& jobs, Notes& notes);

  [[nodiscard]] bool admits(JobId job) const { return admitted_[jobs_[job].owner] != 0; }

 private:
  const JobList& jobs_;
  IdVector<OwnerId, std::uint8_t> admitted_;
};

}  // namespace joulesim
