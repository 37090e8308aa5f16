// Single hosts that were unavailable. Jobs that a limit holds leave hosts empty too, so only a trial can tell.
#include <fmt/format.h>

#include <algorithm>

#include "studies/fit/detectors/detectors.hpp"
#include "studies/fit/detectors/empty_hosts.hpp"
#include "text/format.hpp"

namespace joulesim::fitting {

Proposals propose_idle_hosts(const Site& site) {
  const SiteRecord& record = site.record;
  const std::vector<EmptyHost> all = empty_hosts_in(record);
  Proposals proposals;
  double longest = 0;
  for (const EmptyHost& empty : all) longest = std::max(longest, empty.is_absence(record) ? 0 : empty.waited);
  for (const double part : {2, 6, 20, 100}) {
    Proposal proposal{.topic = "idle host", .is_outage = true};
    std::int64_t count = 0;
    double seconds = 0;
    for (const EmptyHost& empty : all) {
      if (empty.waited < longest / part || empty.is_absence(record)) continue;
      proposal.add_event(record, "close", record.hosts_setting({empty.host}), {empty.last_start + 1, empty.time.to},
                         fmt::format("it stood empty for {} while jobs waited", format_seconds(empty.time.length())));
      ++count;
      seconds += empty.time.length();
    }
    proposal.rule = format_count(count, "outage") + " of single hosts";
    proposal.evidence = fmt::format("for {} in all, they stood empty while jobs that they could have run waited",
                                    format_seconds(seconds));
    proposal.least_gain = least_gain_of_outages(count);
    if (count > 0) proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace joulesim::fitting
