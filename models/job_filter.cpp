#include "models/job_filter.hpp"

#include <fmt/core.h>

#include "models/text/strings.hpp"

namespace joulesim {

JobFilter::JobFilter(const Setting& table, const JobList& jobs, Notes& notes)
    : jobs_(jobs), admitted_(jobs.owners.size(), 1) {
  for (const auto& [key, field] : {std::pair{"queues", &Owner::queue}, std::pair{"users", &Owner::user}}) {
    const Setting* patterns = table.find(key);
    if (patterns == nullptr) continue;
    IdVector<OwnerId, std::uint8_t> listed(jobs.owners.size());
    for (const Setting& item : patterns->items()) {
      const std::string pattern = item.as_text();
      bool found = false;
      for (const OwnerId owner : jobs.owners.ids()) {
        if (!matches_glob(pattern, jobs.names[jobs.owners[owner].*field])) continue;
        listed[owner] = 1;
        found = true;
      }
      if (!found) notes.warn(fmt::format("{} has {}, which no job has.", patterns->path(), quote(pattern)));
    }
    for (const OwnerId owner : jobs.owners.ids()) admitted_[owner] &= listed[owner];
  }
}

}  // namespace joulesim
