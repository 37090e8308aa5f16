#include "features/intra_node/contention_tracker.hpp"

#include <algorithm>
#include <utility>

namespace joulesim {

ContentionTracker::ContentionTracker(const State& state, const SpeedModel& speed, ContentionRecords& records)
    : state_(state),
      speed_(speed),
      records_(records),
      neighbours_(state.cluster, speed),
      hosts_(state.cluster.hosts().size()) {}

void ContentionTracker::on_start(const RunningJob& run) {
  JobContention& resident = residents_.grow_to(run.slot);
  resident.colocated.resize(run.allocation.size());
  resident.speed = 1;
  resident.loss = resident.coming_loss = {};
  resident.since = state_.now;
  for (std::size_t chunk = 0; chunk < run.allocation.size(); ++chunk) {
    const HostId host = run.allocation[chunk].hosts.first;
    neighbours_.move_in(resident.colocated[chunk], run, chunk);
    hosts_[host].colocated.push_back(&resident.colocated[chunk]);
    review_soon(host);
  }
}

// Most such events are of its own making.
void ContentionTracker::on_speed_change(const RunningJob& run) {
  JobContention& resident = residents_[run.slot];
  book_loss(run.job, resident);
  resident.loss = resident.coming_loss;
  for (const ColocatedJob& colocated_job : resident.colocated) {
    const AllocationChunk& own = colocated_job.own();
    if (colocated_job.asked != own.pstate.frequency || colocated_job.suspended != run.suspended ||
        colocated_job.stops != run.stops || colocated_job.effect.use != own.use) {
      review_soon(own.hosts.first);
    }
  }
}

void ContentionTracker::on_end(const RunningJob& run) {
  JobContention& resident = residents_[run.slot];
  book_loss(run.job, resident);
  for (ColocatedJob& colocated_job : resident.colocated) {
    const HostId host = colocated_job.own().hosts.first;
    std::erase(hosts_[host].colocated, &colocated_job);
    if (!hosts_[host].colocated.empty()) review_soon(host);
  }
}

void ContentionTracker::review_soon(HostId host) {
  if (std::exchange(hosts_[host].due, true)) return;
  if (due_hosts_.empty()) control_->wake_at(state_.now, *this);
  due_hosts_.push_back(host);
}

void ContentionTracker::on_timer() {
  for (const HostId id : due_hosts_) {
    Host& host = hosts_[id];
    host.due = false;
    neighbours_.settle(host.colocated);
    for (const ColocatedJob* colocated_job : host.colocated) {
      if (!std::exchange(residents_[colocated_job->run->slot].due, true)) due_runs_.push_back(colocated_job->run->slot);
    }
  }
  for (const RunningSlot slot : due_runs_) update(residents_[slot]);
  due_hosts_.clear();
  due_runs_.clear();
}

// A job that only waits for its flows loses no more time here. RunningJob::computed is updated only at its own events.
void ContentionTracker::book_loss(JobId job, JobContention& resident) {
  const Time until = std::clamp(resident.colocated.front().run->computed, resident.since, state_.now);
  if (resident.loss.rate > 0)
    records_[job].*resident.loss.cause += resident.loss.rate * to_seconds(until - resident.since);
  resident.since = state_.now;
}

void ContentionTracker::update(JobContention& resident) {
  const RunningJob& run = *resident.colocated.front().run;
  ColocatedJob::ContentionEffect worst{.runtime_factor = 0};
  bool uses_differ = false;
  for (const ColocatedJob& colocated_job : resident.colocated) {
    worst = {std::max(worst.runtime_factor, colocated_job.effect.runtime_factor),
             std::min(worst.memory_speed, colocated_job.effect.memory_speed),
             std::min(worst.gpu_speed, colocated_job.effect.gpu_speed)};
    uses_differ = uses_differ || colocated_job.effect.use != colocated_job.own().use;
  }
  const double hindered = std::min(worst.memory_speed, worst.gpu_speed);
  resident.coming_loss = {run.suspended ? 0 : 1 - hindered,
                          worst.gpu_speed < worst.memory_speed ? &TimeLost::gpu : &TimeLost::memory};
  resident.due = false;

  Interference interference{.speed =
                                hindered * (speed_.runtime_factor(run.job, run.allocation) / worst.runtime_factor)};
  if (std::exchange(resident.speed, interference.speed) == interference.speed && !uses_differ &&
      resident.coming_loss == resident.loss)
    return;
  if (uses_differ) {
    interference.uses.reserve(resident.colocated.size());
    for (const ColocatedJob& colocated_job : resident.colocated) interference.uses.push_back(colocated_job.effect.use);
  }
  control_->set_interference(run.job, std::move(interference));
}

}  // namespace joulesim
