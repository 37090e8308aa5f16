// Cost and carbon, as exact integrals of power over the grid's series.
#pragma once

#include "models/energy/energy_records.hpp"
#include "models/energy/utility_meter.hpp"
#include "sim/energy/power_observer.hpp"

namespace joulesim {

class Billing final : public PowerObserver {
 public:
  Billing(const Grid& grid, std::size_t jobs, Bill& bill);

  void cluster_drew(Time from, Time to, Watts power) override;
  void job_drew(JobId job, Time from, Time to, Watts power) override;

 private:
  Bill& bill_;
  UtilityMeter meter_;
};

}  // namespace joulesim
