// Who started ahead of whom.
#pragma once

#include <set>

#include "studies/fit/site_record.hpp"

namespace joulesim::fitting {

// Calls `visit(first, other)` for jobs that started while another waited that was no wider. It looks
// at the oldest and the newest few of the waiting jobs.
template <class Visit>
void for_each_preferred(const SiteRecord& record, Visit visit) {
  constexpr int most_looked_at = 25;
  std::set<const RecordedJob*> waiting;
  for (const RecordedEvent& event : record.events) {
    if (event.time >= record.last_third) break;
    if (event.waiting() > 0) waiting.insert(event.job);
    if (event.waiting() >= 0) continue;
    const RecordedJob& first = *event.job;
    waiting.erase(&first);
    const auto look_at = [&](const RecordedJob* other) {
      if (other->start > first.start && other->cores <= first.cores) visit(first, *other);
    };
    auto oldest = waiting.begin();
    auto newest = waiting.end();
    for (int count = 0; count < most_looked_at && oldest != newest; ++count) {
      look_at(*oldest++);
      if (oldest != newest) look_at(*--newest);
    }
  }
}

}  // namespace joulesim::fitting
