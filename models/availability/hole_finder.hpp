// Finds the largest holes on the hosts: the resources that are free now, and for how long.
#pragma once

#include <cstdint>
#include <vector>

#include "models/availability/flexible_reservation.hpp"
#include "models/availability/vacancies.hpp"

namespace joulesim {

class HoleFinder {
 public:
  HoleFinder(const State& state, HostSchedules& schedules, const SetAsideCalendar& calendar)
      : state_(state), schedules_(schedules), calendar_(calendar) {}

  // Sets Vacancies::holes and `largest_hole`. The schedules must be up to date if any reservation concerns hosts.
  void find(Vacancies& vacancies, const Constraints& within, bool has_named_hosts, const FlexibleReservation& flexible);

 private:
  using Hole = Vacancies::Hole;

  void find_among(WakeClass wake_class, Vacancies& vacancies, const Constraints& within, bool has_named_hosts,
                  const FlexibleReservation& flexible);
  // The host's free resources, for as long as the calendar allows.
  [[nodiscard]] Hole whole_hole(HostId host, const Resources& free) const;
  [[nodiscard]] bool is_covered(const Hole& hole, const std::vector<Hole>& holes) const;
  // Adds a hole for each time at which reservations leave less. Returns what is free for ever.
  Resources add_holes(Hole hole, Resources free, std::vector<Hole>& holes, bool has_named_hosts,
                      const FlexibleReservation& flexible);

  const State& state_;
  HostSchedules& schedules_;
  const SetAsideCalendar& calendar_;
  IdVector<HostId, std::uint32_t> classes_;  // Equal for hosts that are in the same host sets.
  std::int64_t cores_within_ = 0;            // The free cores that the constraints leave.
  std::vector<Resources> lasting_;           // For each class, the hole without an end that has the most memory.
};

}  // namespace joulesim
