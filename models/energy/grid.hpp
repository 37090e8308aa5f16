// What electricity costs and emits over time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/text/calendar.hpp"
#include "models/units.hpp"

namespace joulesim {

// A value that is constant between given times, with exact integrals.
class StepSeries {
 public:
  explicit StepSeries(double constant) : values_{constant} {}
  // `times` has one more entry than `values`: the end of the last step.
  StepSeries(std::vector<Time> times, std::vector<double> values, bool repeats);

  [[nodiscard]] bool is_constant() const { return times_.empty(); }
  // It has values from begin() to end().
  [[nodiscard]] Time begin() const { return bounded() ? times_.front() : Time::min(); }
  [[nodiscard]] Time end() const { return bounded() ? times_.back() : never; }

  // What it was made of. A constant one has no times.
  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] bool repeats() const { return repeats_; }

  // Value x seconds.
  [[nodiscard]] double integral(Time from, Time to) const;
  // The first step after `time`, or `never`.
  [[nodiscard]] Time next_change(Time time) const;

 private:
  struct Place {
    std::int64_t round = 0;  // How often the series has repeated.
    std::size_t step = 0;
    Time time;  // As moved into the first round.
  };

  [[nodiscard]] bool bounded() const { return !is_constant() && !repeats_; }
  [[nodiscard]] Place locate(Time time) const;

  std::vector<Time> times_;
  std::vector<double> values_;
  std::vector<long double> sums_;  // The integral up to each of times_.
  bool repeats_ = false;
};

struct Grid {
  std::optional<StepSeries> price;   // For a MWh.
  std::optional<StepSeries> carbon;  // Grams for a kWh.
  double pue = 1;                    // The facility's power over the hosts'.
  double demand_charge = 0;          // For each kW of a month's peak.
  std::string currency;
  TimeZone zone;  // Of the billing months.

  // A long stretch without rows, in a file that otherwise has them at regular steps.
  struct Hole {
    Time from;
    Time to;
  };

  std::string file;  // These three are for the messages when the series falls short.
  Duration shift{};
  std::vector<Hole> holes;

  // Throws InputError unless the series cover that time, and have no hole in it.
  void require_cover(Time from, Time to) const;

 private:
  void require_no_hole(const StepSeries& series, Time from, Time to) const;
};

// The whole weeks that lay a series' first year over the year of `time`, so that seasons and weekdays match.
Duration shift_onto(Time series_begin, Time time);

}  // namespace joulesim
