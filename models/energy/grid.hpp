// The price and the carbon intensity of electricity over time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "text/calendar.hpp"

namespace joulesim {

// A piecewise-constant function of time, with exact integrals.
class StepSeries {
 public:
  explicit StepSeries(double constant) : values_{constant} {}
  // `times` has one more entry than `values`: the end of the last step.
  StepSeries(std::vector<Time> times, std::vector<double> values, bool repeats);

  [[nodiscard]] bool is_constant() const { return times_.empty(); }
  // The series is defined from begin() to end(). A constant or repeating series is defined at all times.
  [[nodiscard]] Time begin() const { return bounded() ? times_.front() : Time::min(); }
  [[nodiscard]] Time end() const { return bounded() ? times_.back() : never; }

  // The constructor's arguments. A constant series has no times.
  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] bool repeats() const { return repeats_; }

  // Returns the integral over [from, to), with time in seconds.
  [[nodiscard]] double integral(Time from, Time to) const;
  // Returns the first step boundary after `time`, or `never`.
  [[nodiscard]] Time next_change(Time time) const;

 private:
  struct Place {
    std::int64_t round = 0;  // The number of whole periods before this time, if the series repeats.
    std::size_t step = 0;
    Time time;  // The time, shifted into the first period.
  };

  [[nodiscard]] bool bounded() const { return !is_constant() && !repeats_; }
  [[nodiscard]] Place locate(Time time) const;

  std::vector<Time> times_;
  std::vector<double> values_;
  std::vector<long double> sums_;  // The integral up to each of times_.
  bool repeats_ = false;
};

struct Grid {
  std::optional<StepSeries> price;   // Per MWh.
  std::optional<StepSeries> carbon;  // Grams per kWh.
  double pue = 1;                    // Power usage effectiveness: the facility's power divided by the hosts' power.
  double demand_charge = 0;          // The price per kW of each month's peak power.
  std::string currency;
  TimeZone zone;  // The time zone in which billing months begin.

  // A long interval without rows, in a file that otherwise has rows at regular steps.
  struct Hole {
    Time from;
    Time to;
  };

  std::string file;  // `file`, `shift` and `holes` serve the errors of require_cover().
  Duration shift{};
  std::vector<Hole> holes;

  // Throws InputError unless the price and carbon series cover the time from `from` to `to` without a hole.
  void require_cover(Time from, Time to) const;

 private:
  void require_no_hole(const StepSeries& series, Time from, Time to) const;
};

// The shift, in whole weeks, that moves a series' first year onto the year of `time`, so seasons and weekdays match.
Duration shift_onto(Time series_begin, Time time);

}  // namespace joulesim
