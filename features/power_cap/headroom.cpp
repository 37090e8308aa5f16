#include "features/power_cap/headroom.hpp"

#include <algorithm>

namespace joulesim {

void Headroom::commit(const RunningJob& run, Watts power, Time until) {
  places_.grow_to(run.slot) = releases_.emplace(until, power);
  committed_ += power.value;
  if (until <= asked_) released_by_then_ += power.value;
}

void Headroom::release(const RunningJob& run) {
  const auto [until, power] = *places_[run.slot];
  committed_ -= power.value;
  if (until <= asked_) released_by_then_ -= power.value;
  releases_.erase(places_[run.slot]);
  if (releases_.empty()) committed_ = released_by_then_ = 0;
}

Watts Headroom::load_at(Time time) const {
  const auto [first, last] = std::minmax(time, asked_);
  long double between = 0;
  for (auto release = releases_.upper_bound(first); release != releases_.end() && release->first <= last; ++release)
    between += release->second.value;
  released_by_then_ += time > asked_ ? between : -between;
  asked_ = time;
  return state_.base_power + Watts{static_cast<double>(committed_ - released_by_then_)};
}

Time Headroom::earliest(Need need, Time from, Watts load, Time latest) const {
  if (within(load + need.power, schedule_.lowest())) return from;
  return search(need, from, load, latest, releases_.upper_bound(from));
}

bool Headroom::ever_fits(Need need) const {
  return search(need, state_.now, state_.base_power - state_.transient_power, never, releases_.end()) != never;
}

// Walks through the spans in which neither cap nor load changes. A span without room moves the start behind it.
Time Headroom::search(Need need, Time from, Watts load, Time latest, Releases::const_iterator release) const {
  constexpr Duration whole_cycle = std::chrono::days{15};  // Two weeks, since one may have a clock change.
  Time start = from;
  Time settled = from;  // The last change of load so far.
  CapSchedule::Span span = schedule_.at(from);
  for (Time at = from; !within(load + need.power, schedule_.lowest());) {
    const Time next_release = release == releases_.end() ? never : release->first;
    const bool only_repeats = schedule_.is_weekly() && next_release == never;
    const Time until = std::min(span.until, next_release);
    if (!within(load + need.power, span.cap)) {
      if (until == never || until > latest || (only_repeats && at > settled + whole_cycle)) return never;
      start = until;
    } else if (!looks_ahead_ || until >= start + need.length ||
               (only_repeats && at > std::max(start, settled) + whole_cycle)) {
      break;
    }
    at = until;
    if (span.until == at) span = schedule_.at(at);
    for (; release != releases_.end() && release->first == at; ++release) {
      load -= release->second;
      settled = at;
    }
  }
  return start;
}

}  // namespace joulesim
