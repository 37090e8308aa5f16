#include "sim/queues/quota_book.hpp"

#include <algorithm>

#include "models/text/strings.hpp"

namespace joulesim {

QuotaBook::QuotaBook(const JobList& jobs, const std::vector<Quota>& quotas)
    : jobs_(jobs), quotas_(quotas), reasons_(quotas.size()), entries_(jobs.owners.size()) {
  std::ranges::transform(quotas, reasons_.begin(), [](const Quota& quota) {
    return Reasons{"quota " + quote(quota.name) + " is used up",
                   "needs more than quota " + quote(quota.name) + " allows"};
  });
}

const std::vector<QuotaBook::Entry>& QuotaBook::entries_for(OwnerId owner, Name queue) {
  const auto [known, is_new] = entries_[owner].try_emplace(queue);
  if (!is_new) return known->second;
  Owner there = jobs_.owners[owner];
  there.queue = queue;
  for (std::size_t at = 0; at < quotas_.size(); ++at) {
    const Quota& quota = quotas_[at];
    std::vector<Name> names(quota.per.size());
    std::ranges::transform(quota.per, names.begin(), [&](Name Owner::* field) { return there.*field; });
    // A quota for each project does not bind the jobs that have none.
    const auto lacks = [&](Name Owner::* field) { return field != &Owner::user && there.*field == Name{}; };
    if (quota.owners.match(there, jobs_.names) && std::ranges::none_of(quota.per, lacks))
      known->second.push_back({at, &running_[{at, names}]});
  }
  return known->second;
}

Verdict QuotaBook::judge(OwnerId owner, Name queue, const Load& more) {
  Verdict verdict;
  for (const auto& [quota, running] : entries_for(owner, queue)) {
    if (!quotas_[quota].most.holds(more)) return Verdict::reject(reasons_[quota].too_small);
    if (!quotas_[quota].most.holds(*running + more)) verdict = Verdict::wait(Cause::quota, reasons_[quota].full);
  }
  return verdict;
}

void QuotaBook::add(OwnerId owner, Name queue, const Load& change) {
  for (const Entry& entry : entries_for(owner, queue)) *entry.running = *entry.running + change;
}

}  // namespace joulesim
