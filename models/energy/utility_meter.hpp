// The utility's meter: it turns the power of the site's hosts into the bill of each calendar month.
#pragma once

#include <vector>

#include "models/energy/energy_records.hpp"
#include "models/energy/grid.hpp"

namespace joulesim {

// The demand charge goes by the mean power over one of these. They start at its multiples, as a meter's do.
inline constexpr Duration demand_interval = std::chrono::minutes{15};

class UtilityMeter {
 public:
  // It adds to `months`. Both must outlive it.
  UtilityMeter(const Grid& grid, std::vector<Bill::Month>& months) : grid_(grid), months_(months) {}

  // The spans must follow each other. `power` is that of the hosts, without the facility's overhead.
  void add(Time from, Time to, Watts power);

 private:
  // The highest mean of the demand intervals that the span touches, as far as they are known.
  Watts highest_mean(Time from, Time to, Watts power);

  const Grid& grid_;
  std::vector<Bill::Month>& months_;
  Time month_end_ = Time::min();
  Time interval_end_ = Time::min();
  Joules in_interval_;
};

// The exact cost and carbon of the hosts drawing that power, with the facility's overhead and without a demand charge.
Bill::Share price_of(const Grid& grid, Time from, Time to, Watts power);

}  // namespace joulesim
