// The runs of a comparison or a check: read from their results or simulated, each with its replicas.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/compare/comparison.hpp"
#include "studies/scenario/scenario.hpp"
#include "studies/workers.hpp"

namespace joulesim {

struct SideRequest {
  std::string name;
  std::string input;                   // A results file, a scenario or a bare trace.
  std::vector<std::string> overrides;  // With any, a results file's scenario is run again.
};

class Sides {
 public:
  // `traces` are as for a replay.
  Sides(const Method& method, std::vector<std::string> traces);
  ~Sides();

  // These check all that they can without a trace.
  void add(const SideRequest& request);
  void add(std::string name, Scenario scenario);

  // With its seed, once there is a side.
  [[nodiscard]] const Method& method() const { return method_; }
  // Every file that the sides are or were made from.
  [[nodiscard]] const std::vector<std::string>& input_paths() const { return input_paths_; }

  // Call it once, while no simulation exists.
  std::vector<Side> run(const Effort& effort);

 private:
  struct Entry;
  void keep_scenario(Entry& entry, Scenario scenario);

  Method method_;
  std::vector<std::string> traces_;
  std::vector<std::string> input_paths_;
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace joulesim
