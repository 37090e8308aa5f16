#include "scenario/outlier_notes.hpp"

#include <fmt/core.h>

#include "policies/plugin_checks/error_context.hpp"
#include "results/timestamp_outliers.hpp"

namespace joulesim {
namespace {

std::string text_of(const TimestampOutlier& outlier) { return outlier.finding + " " + outlier.remedy; }

}  // namespace

void warn_of_outliers(const Workload& workload, const TimeZone& zone, Notes& notes) {
  for (const TimestampOutlier& outlier : find_timestamp_outliers(workload, zone)) notes.warn(text_of(outlier));
}

void require_no_outlying_submit(const Workload& workload, const TimeZone& zone, std::string_view step) {
  for (const TimestampOutlier& outlier : find_timestamp_outliers(workload, zone)) {
    if (outlier.kind == TimestampOutlier::Kind::submit)
      throw InputError("", fmt::format("{} would take in years without a job", step), text_of(outlier));
  }
}

void rethrow_naming_outliers(const InputError& error, const Workload& workload, const TimeZone& zone) {
  const std::vector<TimestampOutlier> outliers = find_timestamp_outliers(workload, zone);
  if (outliers.empty() || dynamic_cast<const PolicyError*>(&error) != nullptr) throw;
  throw InputError(fmt::format("{} {}", error.what(), text_of(outliers.front())));
}

}  // namespace joulesim
