#include "models/hosts/host_state.hpp"

#include <array>

namespace joulesim {

std::string_view to_text(PowerState state) {
  constexpr std::array<std::string_view, 6> names{"on", "suspending", "suspend", "off", "resuming", "restarting"};
  return names[static_cast<std::size_t>(state)];
}

std::string_view status_of(const HostState& state, bool in_cloud) {
  constexpr std::array<std::string_view, close_reason_count> names{
      "unavail",    "unavail",    "unreach",     "closed_LIM",  "closed_RC",      "closed_Power", "closed_Adm",
      "closed_EGO", "closed_Adm", "closed_Lock", "closed_Wind", "closed_Cu_Excl", "closed_Busy"};
  for (std::size_t close_reason = 0; close_reason < close_reason_count; ++close_reason) {
    if (state.close_reasons.has(static_cast<CloseReason>(close_reason))) return names[close_reason];
  }
  if (state.is_on()) return "ok";
  return in_cloud ? "unavail" : "ok_Power";
}

}  // namespace joulesim
