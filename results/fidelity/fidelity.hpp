// A run set beside what really happened.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/compare/sample.hpp"

namespace joulesim {

struct Beside {
  double recorded = 0;
  double simulated = 0;
};

struct Fidelity {
  struct Quantile {
    std::string_view name;  // "mean", "p50" and so on, or "max".
    Beside wait;
  };
  struct Part {
    std::string name;
    std::int64_t jobs = 0;
    Beside wait_mean, wait_p95;
  };
  struct Period {
    double time = 0;
    double duration = 0;
    Beside utilization, jobs_pending;
  };
  struct Stall {
    double from = 0;
    double length = 0;
  };
  // What the record suggests that the model lacks.
  struct Hint {
    std::string_view kind;
    std::string text;
  };

  std::int64_t jobs = 0;  // Those that started in both.
  double same_start = 0;  // The share of them that did so within a minute of each other.
  std::vector<Quantile> waits;
  std::vector<Part> queues, sizes;
  std::vector<Period> periods;
  std::int64_t jobs_measured = 0;  // Those with a recorded energy.
  Beside energy;
  std::vector<Hint> hints;
  std::vector<Stall> outages;  // All those of that hint, the longest first.
};

bool has_recorded_starts(const FinishedRun& run);
// `trim` applies to the waits. Throws InputError, about `name`, if no job can be compared.
Fidelity fidelity_of(const FinishedRun& run, const Trim& trim, const std::string& name);
// In one sentence.
std::string finding_of(const Fidelity& fidelity);

// For a table of text: each begins with its header.
using TextTable = std::vector<std::vector<std::string>>;
std::vector<TextTable> tables_of(const Fidelity& fidelity, const TimeZone& zone);

}  // namespace joulesim
