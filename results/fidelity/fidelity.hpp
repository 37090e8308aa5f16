// Compares a simulated run with the schedule that the trace recorded. docs/fidelity.md describes the output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/compare/sample.hpp"

namespace joulesim {

struct SimulatedAndRecorded {
  double recorded = 0;
  double simulated = 0;
};

struct Fidelity {
  struct Quantile {
    std::string_view name;  // "mean", "p50" and so on, or "max".
    SimulatedAndRecorded wait;
  };
  struct Part {
    std::string name;
    std::int64_t jobs = 0;
    SimulatedAndRecorded wait_mean, wait_p95;
  };
  struct Period {
    double time = 0;
    double duration = 0;
    SimulatedAndRecorded utilization, jobs_pending;
  };
  struct Stall {
    double from = 0;
    double length = 0;
  };
  // A guess, from the recorded schedule, at something that the scenario does not model.
  struct Hint {
    std::string_view kind;
    std::string text;
  };

  std::int64_t jobs = 0;  // The number of jobs that started in both schedules.
  double same_start = 0;  // The share of those jobs whose two start times are within a minute.
  std::vector<Quantile> waits;
  std::vector<Part> queues, sizes;
  std::vector<Period> periods;
  std::int64_t jobs_measured = 0;  // The number of compared jobs that have a recorded energy.
  SimulatedAndRecorded energy;
  std::vector<Hint> hints;
  std::vector<Stall> outages;  // Every suspected outage behind the "outage" hint, the longest first.
};

bool has_recorded_starts(const FinishedRun& run);
// `trim` selects the jobs that are compared. Throws InputError, naming `name`, if there is no such job.
Fidelity fidelity_of(const FinishedRun& run, const Trim& trim, const std::string& name);
// Summarizes the agreement in one sentence.
std::string finding_of(const Fidelity& fidelity);

// Rows of cells. The first row is the header.
using TextTable = std::vector<std::vector<std::string>>;
std::vector<TextTable> tables_of(const Fidelity& fidelity, const TimeZone& zone);

}  // namespace joulesim
