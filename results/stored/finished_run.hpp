// A run as its results file tells it. Comparisons, checks, reports and exports all begin here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/cluster/fleet.hpp"
#include "models/energy/energy_records.hpp"
#include "models/records.hpp"
#include "models/text/calendar.hpp"
#include "results/hdf5/frame.hpp"
#include "results/stored/figures.hpp"

namespace joulesim {

// Columns of /jobs. Times are Unix seconds, and NaN where there is none.
struct StoredJobs {
  // So many cores on each of some neighbouring hosts.
  struct Piece {
    HostRange hosts;
    std::int32_t cores = 0;

    bool operator==(const Piece&) const = default;
  };

  hdf5::Integers id, task, cores;
  hdf5::Texts user, queue, state;
  hdf5::Reals submit, start, end, recorded_runtime, ghz, energy;
  hdf5::Reals cost, carbon;  // Empty without a grid.
  hdf5::Integers carried;    // Empty without a warm start.
  hdf5::Reals recorded_start;
  hdf5::Reals recorded_energy;  // Empty if the record has none.
  std::vector<Piece> pieces;
  std::vector<std::size_t> first_piece;  // With one more at the end.

  [[nodiscard]] std::size_t size() const { return id.size(); }
  [[nodiscard]] bool started(std::size_t job) const { return !std::isnan(start[job]); }
  // Of its last attempt.
  [[nodiscard]] std::span<const Piece> pieces_of(std::size_t job) const {
    return std::span(pieces).subspan(first_piece[job], first_piece[job + 1] - first_piece[job]);
  }
  // "4711", or "4711.3" for a task of an array.
  [[nodiscard]] std::string label(std::size_t job) const;
};

struct StoredHosts {
  hdf5::Texts name;
  hdf5::Integers cores;
};

struct StoredSeries {
  hdf5::Reals time, duration, power, cores_busy, jobs_pending;
  hdf5::Reals cap, hosts_asleep, cloud_power, cloud_cores_busy;  // Each may be empty.
};

struct StoredHostState {
  double time = 0;
  HostRange hosts;
  std::string power_state;
  std::string status;

  bool operator==(const StoredHostState&) const = default;
};

struct StoredUsage {
  hdf5::Texts name;
  hdf5::Reals time, core_seconds, share, target;
};

struct FinishedRun {
  Figures summary;
  StoredJobs jobs;
  StoredHosts hosts;
  StoredSeries series;
  std::vector<StoredHostState> host_states;
  StoredUsage usage;
  std::vector<RestRecord> afterwards;  // Empty if the file lacks the table.
  std::vector<InputRecord> inputs;
  std::vector<std::string> assumptions, caveats, warnings;
  std::string scenario;
  TimeZone zone;
  std::vector<FleetRecord> fleet;
  // These two are missing if the run has no such thing, or if its file is too old to tell.
  std::optional<std::vector<LeaseBill>> leases;
  std::optional<Bill> bill;  // Only its grid and its readings.
  Duration slowdown_bound{};
  std::int64_t revision = 1;  // Of the model.

  [[nodiscard]] double first_submit() const { return summary["first_submit_s"]; }
  [[nodiscard]] double makespan() const { return summary["makespan_s"]; }
};

// Throws InputError.
FinishedRun read_finished_run(const std::string& path);
// From the bytes of a results file.
FinishedRun finished_run_from(std::string image);

// "cpu1 to cpu4, cpu7", cut if long.
std::string describe_hosts(const StoredHosts& hosts, std::span<const StoredJobs::Piece> pieces);

}  // namespace joulesim
