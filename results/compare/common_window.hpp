// The common window of two runs. It lasts from the first submit until the later run ends, and the cluster of the other
// stands empty for the rest of it. Every command that sets one run against another takes its figures from here.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "models/records.hpp"
#include "results/stored/figures.hpp"

namespace joulesim {

// True for a metric to which an empty cluster goes on adding, such as energy.
bool grows_while_idle(std::string_view metric);

// A row of /afterwards in the order of its columns, for the files that store it as text.
using RestNumbers = std::array<double, 10>;
RestNumbers numbers_of(const RestRecord& row);
RestRecord rest_record_of(const RestNumbers& numbers);

// One figure of one run, for a window of any length.
class WindowedFigure {
 public:
  explicit WindowedFigure(double constant) : own_(constant) {}
  // Without `afterwards`, as for a trimmed run, the figure is the same for every window.
  WindowedFigure(const Figures& own, std::span<const RestRecord> afterwards, std::string_view metric);

  [[nodiscard]] double makespan() const { return makespan_; }
  // A window shorter than the run gives the run's own figure.
  [[nodiscard]] double over(double window_seconds) const;

 private:
  struct Piece {
    double after = 0;  // Seconds from the last end.
    double added = 0;  // Up to then.
    double rate = 0;
  };

  double own_;
  double makespan_ = 0;
  std::vector<Piece> pieces_;
};

// The means of both over their replicas, with each pair of replicas over its own common window.
std::pair<double, double> over_common_window(std::span<const WindowedFigure> a, std::span<const WindowedFigure> b);

// All the figures of a run over a window of so many seconds.
Figures drawn_out(const Figures& own, std::span<const RestRecord> afterwards, double seconds);

}  // namespace joulesim
