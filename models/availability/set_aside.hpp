// Hosts that are set aside for a time: for maintenance, or as an advance reservation for some users.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "base/units.hpp"

namespace joulesim {

struct SetAside {
  Time from;
  Time to;
  IdVector<HostId, std::uint8_t> hosts;    // 1 for each host that is set aside.
  IdVector<OwnerId, std::uint8_t> owners;  // 1 for each owner whose jobs may use the hosts. Empty for maintenance.

  [[nodiscard]] bool is_maintenance() const { return owners.empty(); }
  [[nodiscard]] bool admits(OwnerId owner) const { return !is_maintenance() && owners[owner] != 0; }
};

// The periods that are not over yet, in order of their beginning.
class SetAsideCalendar {
 public:
  void add(SetAside period) {
    first_end_ = std::min(first_end_, period.to);
    const auto place = std::ranges::upper_bound(periods_, period.from, {}, &SetAside::from);
    periods_.insert(place, std::move(period));
  }

  void forget_until(Time now) {
    if (now < first_end_) return;
    std::erase_if(periods_, [&](const SetAside& period) { return period.to <= now; });
    first_end_ = periods_.empty() ? never : std::ranges::min_element(periods_, {}, &SetAside::to)->to;
  }

  [[nodiscard]] std::span<const SetAside> periods() const { return periods_; }

  // The first period that overlaps [from, to) and for which `test` is true, or null.
  template <class Test>
  [[nodiscard]] const SetAside* find(Time from, Time to, Test test) const {
    for (const SetAside& period : periods_) {
      if (period.from >= to) break;
      if (period.to > from && test(period)) return &period;
    }
    return nullptr;
  }

  // The first period within [from, to) that keeps the owner's jobs off some host, or off this host.
  [[nodiscard]] const SetAside* obstacle(OwnerId owner, Time from, Time to) const {
    return find(from, to, [&](const SetAside& period) { return !period.admits(owner); });
  }
  [[nodiscard]] const SetAside* obstacle(OwnerId owner, Time from, Time to, HostId host) const {
    return find(from, to, [&](const SetAside& period) { return period.hosts[host] != 0 && !period.admits(owner); });
  }

 private:
  std::vector<SetAside> periods_;
  Time first_end_ = never;
};

}  // namespace joulesim
