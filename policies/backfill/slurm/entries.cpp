#include "policies/backfill/slurm/entries.hpp"

#include "text/strings.hpp"

namespace joulesim::slurm {

// A job that fits only on the hosts of several queues together, as one of Grid Engine may, has one entry for them all.
Entries::Entries(const State& state) : state_(state), seen_in_(state.jobs.all.size()) {
  for (const Request& request : state.jobs.requests) {
    std::vector<Route::Choice> choices = state.jobs.routes[request.route].choices;
    const auto is_in_first = [&](HostId host) { return is_among(host, state.cluster.host_set(choices.front().hosts)); };
    if (choices.size() == 1 || (!choices.empty() && !Demand(request, state.cluster).fits_empty_among(is_in_first)))
      choices.clear();
    const auto named = split(state.jobs.names[request.queues], ",");
    std::ranges::stable_sort(choices, {}, [&](const Route::Choice& choice) {
      return std::pair(-std::int64_t{choice.priority},
                       std::ranges::find(named, state.jobs.names[choice.queue]) - named.begin());
    });
    partitions_.add(std::move(choices));
  }
}

void Entries::begin(PendingJobs& jobs) {
  jobs_ = &jobs;
  ++round_;
  skips_alike_ = false;
  upcoming_.reset();
  ready_.clear();
  in_lower_tiers_.clear();
}

// Starting a job out of turn makes the queue begin again from its head.
std::optional<JobId> Entries::next_job() {
  if (std::exchange(skips_alike_, false)) jobs_->skip_alike();
  while (const auto job = jobs_->next()) {
    if (std::exchange(seen_in_[*job], round_) != round_) return job;
  }
  return std::nullopt;
}

// The priority policy ranks a job only within its highest tier. In the others it goes by its submission.
bool Entries::is_next(std::int32_t tier, JobId job) const {
  if (!upcoming_) return true;
  const std::int32_t other = state_.jobs.request(*upcoming_).queue_priority;
  return tier != other ? tier > other : job < *upcoming_;
}

void Entries::add_entries(JobId job) {
  const std::vector<Route::Choice>& choices = partitions_[state_.jobs[job].request];
  for (const auto& [queue, hosts, tier] : choices) {
    const Entry entry{job, queue, state_.cluster.host_set(hosts), true};
    if (tier == choices.front().priority) {
      ready_.push_back(entry);
    } else {
      in_lower_tiers_.emplace(tier, entry);
    }
  }
}

std::optional<Entry> Entries::next() {
  std::optional<Entry> entry = next_of_any_job();
  while (entry && entry->has_others && state_.running.find(entry->job) != nullptr) entry = next_of_any_job();
  return entry;
}

std::optional<Entry> Entries::next_of_any_job() {
  while (ready_.empty()) {
    if (!upcoming_) upcoming_ = next_job();
    if (const auto first = in_lower_tiers_.begin();
        first != in_lower_tiers_.end() && is_next(first->first, first->second.job)) {
      ready_.push_back(in_lower_tiers_.extract(first).mapped());
      break;
    }
    const auto job = std::exchange(upcoming_, std::nullopt);
    if (!job) return std::nullopt;
    if (partitions_[state_.jobs[*job].request].empty()) {
      const std::vector<Route::Choice>& choices = state_.jobs.route(*job).choices;
      const HostSetId hosts = choices.size() == 1 ? choices.front().hosts : state_.jobs.request(*job).host_set;
      return Entry{*job, state_.jobs.owner(*job).queue, choices.empty() ? nullptr : state_.cluster.host_set(hosts)};
    }
    add_entries(*job);
  }
  const Entry entry = ready_.front();
  ready_.pop_front();
  return entry;
}

}  // namespace joulesim::slurm
