// The Reason that Slurm would give a job that a quota holds.
#pragma once

#include <algorithm>
#include <array>

#include "models/queues.hpp"

namespace joulesim {

// A quota on a QOS, or on queues alone, is taken for a limit of a QOS, and any other for one of an association. It goes
// by the quota's first amount.
inline const char* slurm_reason_of(const Quota& quota) {
  using Reasons = std::array<const char*, 6>;  // In the order of Quota::Counts.
  constexpr Reasons of_qos{"QOSGrpJobsLimit", "QOSGrpCpuLimit", "QOSGrpGRES",
                           "QOSGrpNodeLimit", "QOSGrpMemLimit", "QOSGrpLicense"};
  constexpr Reasons for_each_user{"QOSMaxJobsPerUserLimit", "QOSMaxCpuPerUserLimit", "QOSMaxGRESPerUser",
                                  "QOSMaxNodePerUserLimit", "QOSMaxMemoryPerUser",   "QOSMaxLicensePerUser"};
  constexpr Reasons for_each_account{"MaxJobsPerAccount", "MaxCpuPerAccount",    "MaxGRESPerAccount",
                                     "MaxNodePerAccount", "MaxMemoryPerAccount", "MaxLicensePerAccount"};
  constexpr Reasons of_association{"AssocGrpJobsLimit", "AssocGrpCpuLimit", "AssocGrpGRES",
                                   "AssocGrpNodeLimit", "AssocGrpMemLimit", "AssocGrpLicense"};
  const std::vector<Name Owner::*> fields = quota.owners.fields();
  const bool is_of_qos = std::ranges::count(fields, &Owner::qos) > 0 || fields == std::vector{&Owner::queue};
  const bool is_per_user = std::ranges::count(quota.per, &Owner::user) > 0;
  const Quota::Counts counts = quota.limits.front().counts;
  const auto at = static_cast<std::size_t>(counts);
  if (!is_of_qos) return is_per_user && counts == Quota::Counts::jobs ? "AssocMaxJobsLimit" : of_association.at(at);
  if (is_per_user) return for_each_user.at(at);
  return std::ranges::count(quota.per, &Owner::account) > 0 ? for_each_account.at(at) : of_qos.at(at);
}

}  // namespace joulesim
