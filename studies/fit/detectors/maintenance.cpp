// The whole cluster was closed while no job started, although several waited and it stood nearly empty.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "studies/fit/detectors/detectors.hpp"
#include "text/format.hpp"

namespace joulesim::fitting {
namespace {

struct Stall {
  double last_start = 0;
  Span empty;                // It ends with the next start.
  double last_limit = 0;     // The latest time until which a job that started before might have run.
  std::int64_t waiting = 0;  // At its end.
};

std::vector<Stall> stalls_in(const SiteRecord& record) {
  constexpr double shortest = 15 * minute;
  const std::int64_t nearly_none = record.cluster.cores() / 20;
  std::vector<Stall> stalls;
  Stall stall{.empty = {HUGE_VAL}, .last_limit = -HUGE_VAL};
  double waited_from = HUGE_VAL;
  for (const RecordedEvent& event : record.events) {
    if (event.kind == RecordedEvent::Kind::start) {
      stall.empty.to = event.time;
      stall.waiting = event.waiting_jobs + 1;
      if (event.time - waited_from >= shortest && stall.waiting > 1 && stall.empty.from >= record.ends.from)
        stalls.push_back(stall);
      stall = {event.time, {HUGE_VAL}, std::max(stall.last_limit, event.time + event.job->limit)};
      waited_from = HUGE_VAL;
    }
    if (event.busy_cores > nearly_none || event.until == event.time) continue;
    stall.empty.from = std::min(stall.empty.from, event.time);
    if (event.waiting_jobs > 0) waited_from = std::min(waited_from, event.time);
  }
  return stalls;
}

enum class Draining : std::uint8_t { as_recorded, once_empty, not_at_all };

// An announced maintenance lets no job start that could run into it. So it began only after the last job's limit.
void add_stall(const SiteRecord& record, const Stall& stall, Draining draining, Proposal& proposal) {
  const bool has_drained = stall.last_limit < stall.empty.to - 1;
  const bool drains = draining == Draining::as_recorded ? has_drained : draining == Draining::once_empty;
  const double announced =
      std::max(stall.last_start + 1,
               draining == Draining::as_recorded ? std::max(stall.empty.from, stall.last_limit) : stall.empty.from);
  proposal.add_event(record, drains ? "maintenance" : "close", text_setting("all"),
                     {drains ? announced : stall.last_start + 1, stall.empty.to},
                     fmt::format("the cluster stood empty for {}, and then {} waited",
                                 format_seconds(stall.empty.length()), format_count(stall.waiting, "job")));
}

}  // namespace

Proposals propose_maintenance(const Site& site) {
  const std::vector<Stall> stalls = stalls_in(site.record);
  Proposals proposals;
  for (const double shortest : {4 * hour, hour, 0.0}) {
    for (const Draining draining : {Draining::as_recorded, Draining::once_empty, Draining::not_at_all}) {
      Proposal proposal{.topic = "maintenance", .is_outage = true};
      std::int64_t count = 0;
      double seconds = 0;
      for (const Stall& stall : stalls) {
        if (stall.empty.length() < shortest || stall.empty.to <= site.record.judged.from) continue;
        add_stall(site.record, stall, draining, proposal);
        ++count;
        seconds += stall.empty.length();
      }
      proposal.rule = format_count(count, "outage") + " of the whole cluster";
      proposal.evidence =
          fmt::format("for {} in all, it stood empty and no waiting job started", format_seconds(seconds));
      proposal.least_gain = least_gain_of_outages(count) - 0.015;
      if (count > 0) proposals.push_back(std::move(proposal));
    }
  }
  return proposals;
}

}  // namespace joulesim::fitting
