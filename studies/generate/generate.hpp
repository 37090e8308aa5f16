// A synthetic trace, from a description or fitted to a real one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/notes.hpp"
#include "workloads/generate/writers.hpp"

namespace joulesim {

struct GenerateRequest {
  std::optional<std::string> model;                            // A TOML file.
  std::vector<std::string> fit;                                // A scenario, or traces.
  std::vector<std::pair<std::string, std::string>> overrides;  // Each an option, and its "KEY=VALUE".
  TraceFormat format = TraceFormat::table;
};

// Of a list of jobs, to set a fitted trace beside its source.
struct TraceFigures {
  std::int64_t jobs = 0;
  std::int64_t users = 0;
  Duration span{};
  double busy_cores = 0;  // Core time over the span.
  std::array<Duration, 5> runtimes{};
  std::array<std::int32_t, 5> cores{};
  std::optional<double> load;  // Of a source, on its own hosts.

  static constexpr std::array<std::size_t, 5> percents{10, 50, 90, 95, 99};
};

class Generator {
 public:
  explicit Generator(const GenerateRequest& request);

  [[nodiscard]] const std::vector<std::string>& input_paths() const { return input_paths_; }
  [[nodiscard]] const TraceModel& model() const { return model_; }
  [[nodiscard]] const std::optional<TraceFigures>& source() const { return source_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return notes_.warnings; }

  // Makes a simulation, for the jobs' recorded starts.
  TraceFigures draw();
  // Once, after that.
  void write(const std::function<void(std::string_view)>& sink) {
    write_trace(format_, model_, std::move(jobs_), sink);
  }

 private:
  void fit(const std::vector<std::string>& inputs);

  TraceFormat format_;
  TraceModel model_;
  std::optional<std::string> backfill_;  // None: no starts are recorded.
  std::vector<std::string> input_paths_;
  std::optional<TraceFigures> source_;
  std::vector<MadeJob> jobs_;
  Notes notes_;
};

}  // namespace joulesim
