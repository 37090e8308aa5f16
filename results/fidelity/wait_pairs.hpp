// The recorded and the simulated waits of the same jobs.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/percentiles.hpp"

namespace joulesim {

struct SimulatedAndRecorded {
  double recorded = 0;
  double simulated = 0;
};

class WaitPairs {
 public:
  void add(double recorded, double simulated) {
    recorded_.push_back(recorded);
    simulated_.push_back(simulated);
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(recorded_); }

  [[nodiscard]] SimulatedAndRecorded mean() const {
    const auto of = [](const std::vector<double>& all) {
      return std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
    };
    return {of(recorded_), of(simulated_)};
  }

  // By nearest rank.
  SimulatedAndRecorded quantile(std::size_t percent) {
    const auto of = [&](std::vector<double>& all) {
      const auto place = all.begin() + static_cast<std::ptrdiff_t>(place_of_percentile(all.size(), percent));
      std::ranges::nth_element(all, place);
      return *place;
    };
    return {of(recorded_), of(simulated_)};
  }

 private:
  std::vector<double> recorded_, simulated_;
};

}  // namespace joulesim
