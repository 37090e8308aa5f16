// The [grid] table of a scenario.
#pragma once

#include <optional>
#include <string>

#include "models/energy/grid.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"
#include "workloads/table/named_csv.hpp"

namespace joulesim {

class GridPlan {
 public:
  struct Hold {
    bool for_carbon = false;
    Duration max_delay{};
    Setting table;  // With its `queues` and `users`.
  };

  // Nothing without the table.
  static std::optional<GridPlan> read(Setting& scenario, const std::string& folder, const std::optional<TimeZone>& zone,
                                      Notes& notes);

  // Only the trace may tell the first two.
  [[nodiscard]] Grid grid(const TimeZone& zone, Time first_submit, Notes& notes) const;

  std::optional<NamedCsv> file;
  std::optional<Hold> hold;

 private:
  [[nodiscard]] std::vector<Time> step_times(const TimeZone& zone, Time first_submit) const;
  [[nodiscard]] std::optional<StepSeries> series(std::string_view key, double least,
                                                 const std::vector<Time>& times) const;
  void read_hold(const Setting& table);

  Setting table_;
};

}  // namespace joulesim
