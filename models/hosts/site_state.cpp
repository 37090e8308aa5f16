#include "models/hosts/site_state.hpp"

#include <algorithm>
#include <array>

namespace joulesim {

const Lease::Step& Lease::step_at(Time time) const {
  return *std::prev(std::ranges::upper_bound(steps.begin() + 1, steps.end(), time, {}, &Step::time));
}

Duration Lease::billed(const CloudTerms& terms, Time end) const {
  const Duration held = std::max(Duration{}, std::min(returned, end) - steps.front().time);
  return terms.billing * ((held + terms.billing - Duration{1}) / terms.billing);
}

std::string_view to_text(RcStatus status) {
  constexpr std::array<std::string_view, 9> names{"Preprovision_Started", "Preprovision_Failed",   "Allocated",
                                                  "Reclaim_Received",     "RelinquishReq_Sent",    "Relinquished",
                                                  "Deallocated_Sent",     "Postprovision_Started", "Done"};
  return names[static_cast<std::size_t>(status)];
}

bool SiteState::close(HostId host, AdminLock lock) {
  std::vector<AdminLock>& own = locks[host];
  const bool was_open = own.empty();
  std::erase_if(own, [&](const AdminLock& other) { return other.id == lock.id; });
  own.push_back(std::move(lock));
  open_comments.erase(host);
  return was_open;
}

bool SiteState::open(HostId host, std::string_view id, const std::string& comment) {
  const auto own = locks.find(host);
  if (own == locks.end()) return false;
  std::erase_if(own->second, [&](const AdminLock& lock) { return id == "all" || lock.id == id; });
  if (!own->second.empty()) return false;
  locks.erase(own);
  if (!comment.empty()) open_comments[host] = comment;
  return true;
}

std::int32_t SiteState::exits_after(HostId host, Time time) const {
  const auto own = exits.find(host);
  return own == exits.end()
             ? 0
             : static_cast<std::int32_t>(own->second.end() - std::ranges::upper_bound(own->second, time));
}

}  // namespace joulesim
