#include "results/stored/core_spans.hpp"

#include <algorithm>
#include <numeric>

namespace joulesim {
namespace {

// Neighbouring cores of a host that are free from the same time on.
struct CoreRange {
  std::int64_t count = 0;
  double free_from = 0;
  bool chosen = false;
};

// Marks up to `wanted` more of the cores that are free at time `by`, and returns how many are still missing.
std::int64_t choose(std::vector<CoreRange>& host, std::int64_t wanted, double by) {
  for (std::size_t at = 0; at < host.size() && wanted > 0; ++at) {
    if (host[at].chosen || host[at].free_from > by) continue;
    if (host[at].count > wanted) {
      const CoreRange rest{host[at].count - wanted, host[at].free_from};
      host[at].count = wanted;
      host.insert(host.begin() + static_cast<std::ptrdiff_t>(at) + 1, rest);
    }
    host[at].chosen = true;
    wanted -= host[at].count;
  }
  return wanted;
}

// Merges adjacent free ranges, so that a host has about as many ranges as jobs.
void tidy(std::vector<CoreRange>& host, double now) {
  std::size_t kept = 0;
  for (std::size_t at = 1; at < host.size(); ++at) {
    if (host[kept].free_from <= now && host[at].free_from <= now) {
      host[kept].count += host[at].count;
    } else {
      host[++kept] = host[at];
    }
  }
  host.resize(kept + 1);
}

class Numbering {
 public:
  explicit Numbering(const StoredHosts& hosts) : first_core_(hosts.cores.size()) {
    std::exclusive_scan(hosts.cores.begin(), hosts.cores.end(), first_core_.begin(), std::int64_t{0});
    for (const std::int64_t cores : hosts.cores) hosts_.push_back({{cores}});
  }

  // `own` is the index in `spans` of the job's first span.
  void take(HostId id, std::int64_t cores, double start, double end, std::vector<CoreSpan>& spans, std::size_t own) {
    std::vector<CoreRange>& host = hosts_[id.value];
    tidy(host, start);
    choose(host, choose(host, cores, start), HUGE_VAL);
    std::int64_t core = first_core_[id.value];
    for (CoreRange& stretch : host) {
      if (std::exchange(stretch.chosen, false)) {
        stretch.free_from = std::max(stretch.free_from, end);
        if (spans.size() == own || spans.back().first + spans.back().count != core) spans.push_back({core});
        spans.back().count += stretch.count;
      }
      core += stretch.count;
    }
  }

 private:
  std::vector<std::int64_t> first_core_;
  std::vector<std::vector<CoreRange>> hosts_;
};

}  // namespace

CoreSpans number_cores(const FinishedRun& run) {
  const StoredJobs& jobs = run.jobs;
  std::vector<std::size_t> order;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs.started(job)) order.push_back(job);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t job) { return std::pair(jobs.start[job], jobs.end[job]); });
  Numbering numbering(run.hosts);
  CoreSpans result;
  result.places.resize(jobs.size());
  for (const std::size_t job : order) {
    const std::size_t own = result.spans.size();
    for (const auto& [hosts, cores] : jobs.pieces_of(job)) {
      for (const HostId host : hosts) numbering.take(host, cores, jobs.start[job], jobs.end[job], result.spans, own);
    }
    result.places[job] = {own, result.spans.size() - own};
  }
  return result;
}

}  // namespace joulesim
