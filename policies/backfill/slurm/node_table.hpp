// The table of one backfill cycle: when each node is reserved. A reservation closes its nodes entirely.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "base/units.hpp"

namespace joulesim::slurm {

class NodeTable {
 public:
  struct Span {
    Time from;
    Time to;
  };

  explicit NodeTable(std::size_t hosts) : spans_(hosts), first_(hosts, never) {}

  // Empties the table, which then has one time slice from now to the end of the window.
  void clear(Time now, Time window_end) {
    for (const HostId host : reserved_) {
      spans_[host].clear();
      first_[host] = never;
    }
    reserved_.clear();
    bounds_.clear();
    ends_.clear();
    window_ = {now, window_end};
  }

  // The span must not overlap another of these nodes.
  void reserve(std::span<const HostId> hosts, Span span) {
    if (span.to <= std::max(span.from, window_.from)) return;
    for (const HostId host : hosts) {
      std::vector<Span>& own = spans_[host];
      if (own.empty()) reserved_.push_back(host);
      auto at = own.insert(std::ranges::upper_bound(own, span.from, {}, &Span::from), span);
      if (at != own.begin() && (at - 1)->to >= at->from) --at;
      while (at + 1 != own.end() && (at + 1)->from <= at->to) {
        at->to = std::max(at->to, (at + 1)->to);
        own.erase(at + 1);
      }
      first_[host] = own.front().from;
    }
    ends_.insert(std::ranges::upper_bound(ends_, span.to), span.to);
    for (const Time bound : {span.from, span.to}) {
      const auto place = std::ranges::lower_bound(bounds_, bound);
      if (bound > window_.from && bound < window_.to && (place == bounds_.end() || *place != bound))
        bounds_.insert(place, bound);
    }
  }

  [[nodiscard]] bool empty() const { return reserved_.empty(); }
  [[nodiscard]] std::ptrdiff_t slices() const { return std::ssize(bounds_) + 1; }
  // The last end of a reservation up to `time`, or now.
  [[nodiscard]] Time last_end_by(Time time) const {
    const auto later = std::ranges::upper_bound(ends_, time);
    return later == ends_.begin() ? window_.from : *(later - 1);
  }
  [[nodiscard]] Time first_reserved(HostId host) const { return first_[host]; }

  // The first reservation of the node that touches [from, to], or null.
  [[nodiscard]] const Span* conflict(HostId host, Time from, Time to) const {
    if (first_[host] > to) return nullptr;
    for (const Span& span : spans_[host]) {
      if (span.to > from) return span.from <= to ? &span : nullptr;
    }
    return nullptr;
  }

 private:
  IdVector<HostId, std::vector<Span>> spans_;  // In order of time. Those that touch are joined.
  IdVector<HostId, Time> first_;
  std::vector<HostId> reserved_;
  std::vector<Time> bounds_;  // Between the slices, in order.
  std::vector<Time> ends_;    // Of the reservations, in order.
  Span window_;
};

}  // namespace joulesim::slurm
