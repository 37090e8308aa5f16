// `recent` and its corrections are those of Tsafrir, Etzion and Feitelson (2007).
#include "sim/estimator.hpp"

#include <algorithm>

namespace joulesim {

Estimator::Estimator(const Workload& workload, const PolicyChoices& policies)
    : workload_(workload),
      source_(policies[Decision::backfill]
                  .parameters.require("estimates", "")
                  .as_enum<Source>({"limit", "exact", "recent"})) {}

Duration Estimator::truth(JobId job) const {
  return std::min(workload_.recorded[job].runtime, workload_.jobs[job].limit);
}

Duration Estimator::estimate(JobId job) const {
  if (source_ == Source::exact) return truth(job);
  const Duration limit = workload_.jobs[job].limit;
  const auto history = last_two_.find(workload_.jobs.owner(job).user.value);
  if (history == last_two_.end() || history->second[0] == unknown_duration) return limit;
  return std::min(limit, (history->second[0] + history->second[1]) / 2);
}

void Estimator::learn_from(JobId job) {
  if (source_ != Source::recent) return;
  const std::array nothing{unknown_duration, unknown_duration};
  auto& history = last_two_.try_emplace(workload_.jobs.owner(job).user.value, nothing).first->second;
  history = {history[1], truth(job)};
}

Duration Estimator::extension(std::size_t corrections) {
  using namespace std::chrono_literals;
  constexpr std::array<Duration, 12> beyond_first{0s, 1min, 5min, 15min, 30min, 1h, 2h, 5h, 10h, 20h, 50h, 100h};
  return corrections + 1 < beyond_first.size() ? beyond_first[corrections + 1] - beyond_first[corrections]
                                               : longest_duration;
}

}  // namespace joulesim
