// What a trace says really happened, in the form in which the detectors read it. Times are Unix seconds.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"
#include "text/calendar.hpp"
#include "text/setting.hpp"

namespace joulesim::fitting {

inline constexpr double minute = 60;
inline constexpr double hour = 60 * minute;
inline constexpr double day = 24 * hour;

struct Span {
  double from = 0;
  double to = 0;

  [[nodiscard]] double length() const { return to - from; }
};

struct RecordedJob {
  struct Share {
    HostId host;
    std::int32_t slots = 0;
  };

  JobId id;
  double submit = 0;
  double ready = 0;  // The submit, or a later begin time.
  double start = 0;
  double end = 0;
  double limit = 0;  // The run time, if the job asked for no limit.
  std::int64_t cores = 0;
  Owner owner;
  std::vector<Share> hosts;  // Those of its recorded hosts that the cluster has.

  [[nodiscard]] double wait() const { return start - submit; }
};

struct RecordedEvent {
  enum class Kind : std::uint8_t { end, ready, start };  // Their order within an instant.

  double time = 0;
  Kind kind = Kind::end;
  const RecordedJob* job = nullptr;
  // These hold from the event until `until`, the time of the next one.
  double until = 0;
  std::int64_t busy_cores = 0;
  std::int64_t waiting_jobs = 0;

  [[nodiscard]] int running() const;  // The change in the number of running jobs.
  [[nodiscard]] int waiting() const;
  void update(std::multiset<std::int64_t>& cores_of_waiting) const;
};

class SiteRecord {
 public:
  // Both must outlive it. Throws InputError, naming `name`, if no job has a recorded start.
  SiteRecord(const Workload& read, const Cluster& hosts, TimeZone of_site, const std::string& name);
  SiteRecord(const SiteRecord&) = delete;
  SiteRecord& operator=(const SiteRecord&) = delete;

  // Sets the submits of the jobs whose waits count. Rules are chosen on the first two thirds of `logged`.
  void judge(Span submits);
  [[nodiscard]] std::string name(Name own) const { return std::string(workload.jobs.names[own]); }
  [[nodiscard]] Setting time_setting(double time) const;
  [[nodiscard]] std::string brief(double time) const;
  // Whole pools go by their own names, so that hosts which a what-if adds to them are included.
  [[nodiscard]] Setting hosts_setting(std::vector<HostId> hosts) const;

  const Workload& workload;
  const Cluster& cluster;
  TimeZone zone;
  std::vector<RecordedJob> jobs;  // Those with a recorded start, in order of submission.
  std::vector<RecordedEvent> events;
  bool names_hosts = false;  // The record has all the hosts of nearly all the work.
  Span ends;                 // From the first end of a job to the last.
  Span judged;
  Span logged;  // The part of that after the first end. A few jobs that were submitted long before do not stretch it.
  double last_third = 0;  // When it begins.
};

}  // namespace joulesim::fitting
