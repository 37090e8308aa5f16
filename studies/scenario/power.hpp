// The [power] table of a scenario.
#pragma once

#include <optional>
#include <string>

#include "models/energy/cap_schedule.hpp"
#include "models/text/setting.hpp"
#include "sim/power/cap_gate.hpp"
#include "workloads/table/named_csv.hpp"

namespace joulesim {

class CapPlan {
 public:
  // Nothing without a cap.
  static std::optional<CapPlan> read(Setting& scenario, const std::string& folder);

  // Only the trace may tell these two.
  [[nodiscard]] CapSchedule schedule(const TimeZone& zone, Time first_submit) const;

  CapRules rules;
  std::optional<NamedCsv> file;

 private:
  [[nodiscard]] std::vector<CapSchedule::Step> steps(const TimeZone& zone, Time first_submit) const;

  Watts constant_ = no_cap;
  std::vector<CapSchedule::Window> windows_;
};

}  // namespace joulesim
