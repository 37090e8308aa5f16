#include "studies/fit/site_record.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "text/error.hpp"
#include "text/host_list.hpp"
#include "workloads/recorded_hosts.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim::fitting {
namespace {

// Returns true if the record has all the hosts of nearly all the work.
bool add_hosts(const Workload& workload, const Cluster& cluster, std::vector<RecordedJob>& jobs) {
  if (workload.host_lists.empty()) return false;
  std::unordered_map<std::string, HostId> ids;
  for (const HostId host : cluster.hosts()) ids.emplace(short_host_name(cluster.host_name(host)), host);
  RecordedHosts recorded(workload);
  std::vector<std::optional<HostId>> known;
  double all = 0;
  double named = 0;
  for (RecordedJob& job : jobs) {
    const RecordedHosts::List& list = recorded.of(job.id);
    while (known.size() < recorded.names().size()) {
      const auto found = ids.find(short_host_name(recorded.names()[known.size()]));
      known.push_back(found != ids.end() ? std::optional(found->second) : std::nullopt);
    }
    for (const RecordedHosts::Share& share : list.shares) {
      if (const auto host = known[share.host]) job.hosts.push_back({*host, recorded.likely_slots(job.id, list, share)});
    }
    const double work = static_cast<double>(job.cores) * (job.end - job.start);
    all += work;
    named += list.is_complete && !job.hosts.empty() ? work : 0;
  }
  return named > 0.8 * all;
}

std::vector<RecordedEvent> events_of(const std::vector<RecordedJob>& jobs) {
  using enum RecordedEvent::Kind;
  std::vector<RecordedEvent> events;
  for (const RecordedJob& job : jobs) {
    events.push_back({job.ready, ready, &job});
    events.push_back({job.start, start, &job});
    if (job.end > job.start) events.push_back({job.end, end, &job});
  }
  std::ranges::sort(events, {}, [](const RecordedEvent& any) { return std::tuple(any.time, any.kind, any.job); });
  std::int64_t busy = 0;
  std::int64_t waiting = 0;
  for (std::size_t at = 0; at < events.size(); ++at) {
    RecordedEvent& event = events[at];
    event.until = events[std::min(at + 1, events.size() - 1)].time;
    event.busy_cores = busy += event.running() * event.job->cores;
    event.waiting_jobs = waiting += event.waiting();
  }
  return events;
}

}  // namespace

int RecordedEvent::running() const {
  if (kind == Kind::end) return -1;
  return kind == Kind::start && job->end > job->start ? 1 : 0;
}

int RecordedEvent::waiting() const {
  if (kind == Kind::end) return 0;
  return kind == Kind::ready ? 1 : -1;
}

void RecordedEvent::update(std::multiset<std::int64_t>& cores_of_waiting) const {
  if (waiting() > 0) cores_of_waiting.insert(job->cores);
  if (waiting() < 0) cores_of_waiting.extract(job->cores);
}

SiteRecord::SiteRecord(const Workload& read, const Cluster& hosts, TimeZone of_site, const std::string& name)
    : workload(read), cluster(hosts), zone(std::move(of_site)), ends{HUGE_VAL, -HUGE_VAL} {
  const std::int64_t host_size = cluster.cores() / std::max<std::int64_t>(1, cluster.hosts().size());
  for (const JobId id : workload.jobs.all.ids()) {
    const Job& job = workload.jobs[id];
    const Recorded& run = workload.recorded[id];
    const Request& request = workload.jobs.request(id);
    if (run.start == never) continue;
    jobs.push_back(
        {.id = id,
         .submit = to_seconds(job.submit),
         .ready = to_seconds(std::min(std::max(job.submit, request.begin), run.start)),
         .start = to_seconds(run.start),
         .end = to_seconds(run.start + run.runtime),
         .limit = to_seconds(job.limit_source == LimitSource::job ? std::max(job.limit, run.runtime) : run.runtime),
         .cores = request.whole_hosts ? request.hosts * host_size : request.cores,
         .owner = workload.jobs.owner(id)});
    ends = {std::min(ends.from, jobs.back().end), std::max(ends.to, jobs.back().end)};
  }
  if (jobs.empty())
    throw InputError(name, "has no job with a recorded start, so there is nothing to fit",
                     "Give a trace with starts: in a job table, the column start.");
  names_hosts = add_hosts(workload, cluster, jobs);
  events = events_of(jobs);
}

void SiteRecord::judge(Span submits) {
  judged = submits;
  const auto median = jobs.begin() + std::ssize(jobs) / 2;
  logged = {ends.from < median->submit ? std::max(submits.from, ends.from) : submits.from, submits.to};
  last_third = logged.from + logged.length() * 2 / 3;
}

Setting SiteRecord::time_setting(double time) const {
  return text_setting(zone.iso(Time{from_seconds(std::ceil(time))}));
}

std::string SiteRecord::brief(double time) const { return zone.brief(Time{from_seconds(time)}); }

Setting SiteRecord::hosts_setting(std::vector<HostId> hosts) const {
  if (hosts.size() == cluster.hosts().size()) return text_setting("all");
  std::ranges::sort(hosts);
  std::vector<std::string> items;
  for (auto host = hosts.begin(); host != hosts.end();) {
    const PoolId pool = cluster.pool_of(*host);
    std::vector<std::string> names;
    for (; host != hosts.end() && cluster.pool_of(*host) == pool; ++host) names.push_back(cluster.host_name(*host));
    if (std::ssize(names) == cluster.pool(pool).count) names = {cluster.pool(pool).name};
    if (const auto folded = fold_host_list(names)) names = {*folded};
    items.insert(items.end(), names.begin(), names.end());
  }
  return items.size() == 1 ? text_setting(items.front()) : list_setting(items);
}

}  // namespace joulesim::fitting
