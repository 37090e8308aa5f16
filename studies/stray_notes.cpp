#include "studies/stray_notes.hpp"

#include <fmt/core.h>

#include "policies/outside/blame.hpp"
#include "results/strays.hpp"

namespace joulesim {
namespace {

std::string text_of(const Stray& stray) { return stray.finding + " " + stray.remedy; }

}  // namespace

void warn_of_strays(const Workload& workload, const TimeZone& zone, Notes& notes) {
  for (const Stray& stray : find_strays(workload, zone)) notes.warn(text_of(stray));
}

void require_no_stray_submit(const Workload& workload, const TimeZone& zone, std::string_view step) {
  for (const Stray& stray : find_strays(workload, zone)) {
    if (stray.kind == Stray::Kind::submit)
      throw InputError("", fmt::format("{} would take in years without a job", step), text_of(stray));
  }
}

void rethrow_naming_strays(const InputError& error, const Workload& workload, const TimeZone& zone) {
  const std::vector<Stray> strays = find_strays(workload, zone);
  if (strays.empty() || dynamic_cast<const PolicyError*>(&error) != nullptr) throw;
  throw InputError(fmt::format("{} {}", error.what(), text_of(strays.front())));
}

}  // namespace joulesim
