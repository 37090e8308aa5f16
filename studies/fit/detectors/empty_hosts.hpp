// The times in which a host stood empty, although jobs that it could have run waited, and started elsewhere.
#pragma once

#include <vector>

#include "studies/fit/site_record.hpp"

namespace joulesim::fitting {

struct EmptyHost {
  HostId host;
  Span time;
  double last_start = 0;  // Of a job on the host before, or else `time.from`.
  double waited = 0;      // The seconds of that time in which such jobs waited.
  bool is_first = false;  // No job ran on the host before.
  bool is_last = false;   // None ran on it afterwards.

  // True if it is so long, at an end of the record, that the host was probably not there.
  [[nodiscard]] bool is_absence(const SiteRecord& record) const {
    return (is_first || is_last) && time.length() > std::max(2 * day, record.logged.length() / 20);
  }
};

std::vector<EmptyHost> empty_hosts_in(const SiteRecord& record);

}  // namespace joulesim::fitting
