#include "sim/inside/sharing.hpp"

#include <algorithm>
#include <utility>

namespace joulesim {

Sharing::Sharing(const State& state, const SpeedModel& speed, ContentionRecords& records)
    : state_(state),
      speed_(speed),
      records_(records),
      neighbours_(state.cluster, speed),
      hosts_(state.cluster.hosts().size()) {}

void Sharing::on_start(const Run& run) {
  Resident& resident = residents_.grow_to(run.slot);
  resident.tenants.resize(run.allocation.size());
  resident.pace = 1;
  resident.loss = resident.coming_loss = {};
  resident.since = state_.now;
  for (std::size_t slice = 0; slice < run.allocation.size(); ++slice) {
    const HostId host = run.allocation[slice].hosts.first;
    neighbours_.move_in(resident.tenants[slice], run, slice);
    hosts_[host].tenants.push_back(&resident.tenants[slice]);
    review_soon(host);
  }
}

// Most such events are of its own making.
void Sharing::on_pace_change(const Run& run) {
  Resident& resident = residents_[run.slot];
  book_loss(run.job, resident);
  resident.loss = resident.coming_loss;
  for (const Tenant& tenant : resident.tenants) {
    const Slice& own = tenant.own();
    if (tenant.asked != own.level.frequency || tenant.suspended != run.suspended || tenant.stops != run.stops ||
        tenant.lot.use != own.use) {
      review_soon(own.hosts.first);
    }
  }
}

void Sharing::on_end(const Run& run) {
  Resident& resident = residents_[run.slot];
  book_loss(run.job, resident);
  for (Tenant& tenant : resident.tenants) {
    const HostId host = tenant.own().hosts.first;
    std::erase(hosts_[host].tenants, &tenant);
    if (!hosts_[host].tenants.empty()) review_soon(host);
  }
}

void Sharing::review_soon(HostId host) {
  if (std::exchange(hosts_[host].due, true)) return;
  if (due_hosts_.empty()) control_->wake_at(state_.now, *this);
  due_hosts_.push_back(host);
}

void Sharing::on_timer() {
  for (const HostId id : due_hosts_) {
    Host& host = hosts_[id];
    host.due = false;
    neighbours_.settle(host.tenants);
    for (const Tenant* tenant : host.tenants) {
      if (!std::exchange(residents_[tenant->run->slot].due, true)) due_runs_.push_back(tenant->run->slot);
    }
  }
  for (const RunSlot slot : due_runs_) update(residents_[slot]);
  due_hosts_.clear();
  due_runs_.clear();
}

// A job that only waits for its flows loses no more time here. The run knows that only at its own events.
void Sharing::book_loss(JobId job, Resident& resident) {
  const Time until = std::clamp(resident.tenants.front().run->computed, resident.since, state_.now);
  if (resident.loss.rate > 0)
    records_[job].*resident.loss.cause += resident.loss.rate * to_seconds(until - resident.since);
  resident.since = state_.now;
}

void Sharing::update(Resident& resident) {
  const Run& run = *resident.tenants.front().run;
  Tenant::Lot worst{.stretch = 0};
  bool uses_differ = false;
  for (const Tenant& tenant : resident.tenants) {
    worst = {std::max(worst.stretch, tenant.lot.stretch), std::min(worst.memory_pace, tenant.lot.memory_pace),
             std::min(worst.gpu_pace, tenant.lot.gpu_pace)};
    uses_differ = uses_differ || tenant.lot.use != tenant.own().use;
  }
  const double hindered = std::min(worst.memory_pace, worst.gpu_pace);
  resident.coming_loss = {run.suspended ? 0 : 1 - hindered,
                          worst.gpu_pace < worst.memory_pace ? &TimeLost::gpu : &TimeLost::memory};
  resident.due = false;

  Conditions conditions{.pace = hindered * (speed_.stretch(run.job, run.allocation) / worst.stretch)};
  if (std::exchange(resident.pace, conditions.pace) == conditions.pace && !uses_differ &&
      resident.coming_loss == resident.loss)
    return;
  if (uses_differ) {
    conditions.uses.reserve(resident.tenants.size());
    for (const Tenant& tenant : resident.tenants) conditions.uses.push_back(tenant.lot.use);
  }
  control_->set_conditions(run.job, std::move(conditions));
}

}  // namespace joulesim
