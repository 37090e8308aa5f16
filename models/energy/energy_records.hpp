// What tags, a power cap and a grid add to the records of a run.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "models/energy/cap_schedule.hpp"
#include "models/energy/tag.hpp"
#include "models/ids.hpp"

namespace joulesim {

struct TagRecords {
  // By the tag, at the frequency at which the job started. NaN without a usable tag.
  struct Expectation {
    double seconds = std::numeric_limits<double>::quiet_NaN();
    Joules energy{std::numeric_limits<double>::quiet_NaN()};
  };

  std::vector<EnergyTag> tags;  // Those that the run started with come first.
  std::size_t given_count = 0;
  IdVector<JobId, Expectation> jobs;
  double coverage = 0;  // The share of recorded core time that started with a usable tag.
};

struct CapRecords {
  CapSchedule schedule;
  bool throttles = false;
  Duration time_above{};
  Joules energy_above;
  std::int64_t jobs_throttled = 0;
};

// Costs are in the currency of the prices. All of it includes the facility's overhead.
struct Bill {
  struct Share {
    double cost = 0;
    double carbon_kg = 0;
  };

  struct Month {
    std::string name;  // "2024-03"
    Joules energy;
    Watts peak;
    Share use;
    double demand_cost = 0;
  };

  bool has_cost = false;
  bool has_carbon = false;
  double pue = 1;
  std::string currency;
  std::vector<Month> months;
  IdVector<JobId, Share> jobs;  // Of the energy that each is charged, without the demand charge.

  [[nodiscard]] Month total() const {
    Month sum;
    for (const Month& month : months) {
      sum.energy += month.energy;
      sum.use = {sum.use.cost + month.use.cost, sum.use.carbon_kg + month.use.carbon_kg};
      sum.demand_cost += month.demand_cost;
    }
    return sum;
  }
};

struct HoldRecords {
  std::int64_t jobs = 0;
  double seconds = 0;  // In all.
};

}  // namespace joulesim
