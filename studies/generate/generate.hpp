// Generates a synthetic trace, from a workload model that is described in TOML or fitted to a real trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/notes.hpp"
#include "workloads/generate/writers.hpp"

namespace joulesim {

struct GenerateRequest {
  std::optional<std::string> model;                            // A TOML file.
  std::vector<std::string> fit;                                // The scenario or traces to fit the model to.
  std::vector<std::pair<std::string, std::string>> overrides;  // Pairs of an option's name and its "KEY=VALUE".
  TraceFormat format = TraceFormat::table;
};

// Statistics of a list of jobs, for comparing a synthetic trace with the trace that it was fitted to.
struct TraceFigures {
  std::int64_t jobs = 0;
  std::int64_t users = 0;
  Duration span{};
  double busy_cores = 0;  // The mean number of busy cores: core time divided by `span`.
  std::array<Duration, 5> runtimes{};
  std::array<std::int32_t, 5> cores{};
  std::optional<double> load;  // Only for the real trace: its load on its own hosts.

  static constexpr std::array<std::size_t, 5> percents{10, 50, 90, 95, 99};
};

class Generator {
 public:
  explicit Generator(const GenerateRequest& request);

  [[nodiscard]] const std::vector<std::string>& input_paths() const { return input_paths_; }
  [[nodiscard]] const TraceModel& model() const { return model_; }
  [[nodiscard]] const std::optional<TraceFigures>& source() const { return source_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return notes_.warnings; }

  // Draws the jobs. If the trace is to have recorded start times, this runs a simulation to get them.
  TraceFigures draw();
  // Writes the trace. Call it only once, after draw().
  void write(const std::function<void(std::string_view)>& sink) {
    write_trace(format_, model_, std::move(jobs_), sink);
  }

 private:
  void fit(const std::vector<std::string>& inputs);

  TraceFormat format_;
  TraceModel model_;
  std::optional<std::string> backfill_;  // The backfill policy that gives the start times. Unset for no start times.
  std::vector<std::string> input_paths_;
  std::optional<TraceFigures> source_;
  std::vector<SyntheticJob> jobs_;
  Notes notes_;
};

}  // namespace joulesim
