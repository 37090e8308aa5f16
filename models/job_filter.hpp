// Narrows a policy to some queues and users.
#pragma once

#include <cstdint>

#include "models/job.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

class JobFilter {
 public:
  // From the `queues` and `users` of `table`, each a glob or a list of them. Warns of one that no job has.
  JobFilter(const Setting& table, const JobList& jobs, Notes& notes);

  [[nodiscard]] bool admits(JobId job) const { return admitted_[jobs_[job].owner] != 0; }

 private:
  const JobList& jobs_;
  IdVector<OwnerId, std::uint8_t> admitted_;
};

}  // namespace joulesim
