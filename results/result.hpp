// Everything about one finished run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "models/awaited.hpp"
#include "models/energy/application.hpp"
#include "models/energy/energy_records.hpp"
#include "models/hosts/site_plan.hpp"
#include "models/hosts/site_state.hpp"
#include "models/inside_records.hpp"
#include "models/notes.hpp"
#include "models/queues.hpp"
#include "models/text/calendar.hpp"
#include "results/summary.hpp"
#include "results/usage.hpp"

namespace joulesim {

// Its unit is in its name. NaN where there is none.
struct Metric {
  std::string_view name;
  std::variant<std::int64_t, double> value;
};

struct Result {
  Cluster cluster;
  Workload workload;
  Applications applications;
  QueueRules queues;
  SitePlan plan;
  SiteState site;
  Records records;
  UsageRecords usage;
  std::optional<TagRecords> tags;
  std::optional<CapRecords> cap;
  std::optional<Bill> bill;
  std::optional<HoldRecords> holds;
  std::optional<BindingRecords> bindings;
  std::optional<ContentionRecords> contention;
  std::optional<double> submit_delay_seconds;  // By feedback, summed over the jobs.
  DependencyCounts dependencies;
  bool follows_record = false;  // Jobs were to start as recorded.
  // Which edges of the workload the scenario has set.
  struct {
    bool has_start = false;
    bool has_end = false;
  } window;
  Summary summary;
  std::map<std::string_view, std::int64_t> skipped;  // Records of the traces, by reason.
  std::int64_t damaged = 0;                          // Among those.
  std::vector<Metric> further_metrics;               // From the study, such as its audit.
  Notes notes;
  TimeZone zone;
  std::vector<InputRecord> inputs;
  std::string scenario;  // TOML, with defaults and inferred hosts filled in.
};

// Summed over the jobs.
TimeLost time_lost(const ContentionRecords& jobs);
// The shares of the fleet's GPU time in which jobs kept the GPUs busy, and held them.
double gpu_utilization(const Result& result);
double gpu_allocation(const Result& result);

// The one flat list behind `run --json` and /summary.
std::vector<Metric> metrics_of(const Result& result);

}  // namespace joulesim
