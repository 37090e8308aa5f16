#include "sim/queues/queue_gate.hpp"

#include <algorithm>

namespace joulesim {

QueueGate::QueueGate(const State& state, const QueueRules& rules)
    : state_(state), rules_(rules), quotas_(state.jobs, rules.quotas) {
  for (const Request& request : state.jobs.requests) fewest_hosts_.add(Demand(request, state.cluster).fewest_hosts());
}

Load QueueGate::load_on(JobId job, std::int64_t hosts) const {
  const Request& request = state_.jobs.request(job);
  return {1, request.cores, request.gpus_on(hosts)};
}

Load QueueGate::load_of(JobId job, const Allocation& allocation) const { return load_on(job, hosts_used(allocation)); }

void QueueGate::on_start(const Run& run) {
  quotas_.add(state_.jobs[run.job].owner, or_own(run.queue, run.job), load_of(run.job, run.allocation));
}

void QueueGate::on_end(const Run& run) {
  quotas_.add(state_.jobs[run.job].owner, or_own(run.queue, run.job), Load{} - load_of(run.job, run.allocation));
}

Verdict QueueGate::judge_in(Name queue, JobId job) {
  return quotas_.judge(state_.jobs[job].owner, queue, load_on(job, fewest_hosts_[state_.jobs[job].request]));
}

Verdict QueueGate::judge_job(JobId job) {
  const Route& own = route(job);
  if (!own.obstacle.empty()) return Verdict::reject(own.obstacle);
  Verdict mildest = judge_in(state_.jobs.owner(job).queue, job);
  for (std::size_t at = 1; at < own.choices.size() && mildest.kind != Verdict::Kind::go; ++at) {
    if (const Verdict other = judge_in(own.choices[at].queue, job); other.kind < mildest.kind) mildest = other;
  }
  return mildest;
}

HostFilter QueueGate::bars(JobId job) {
  const std::vector<Route::Choice>& choices = route(job).choices;
  if (choices.size() < 2 || rules_.quotas.empty()) return {};
  std::vector<const HostSet*> open;
  for (const auto& [queue, hosts] : choices) {
    if (judge_in(queue, job).kind == Verdict::Kind::go) open.push_back(state_.cluster.host_set(hosts));
  }
  if (open.size() == choices.size()) return {};
  return [open](HostId host) {
    return std::ranges::none_of(open, [&](const HostSet* hosts) { return is_among(host, hosts); });
  };
}

// A job on the hosts of several queues counts in that of its first host, as Grid Engine's accounting has it.
void QueueGate::assign_queue(Offer& offer) {
  const HostId first = offer.allocation.front().hosts.first;
  for (const auto& [queue, hosts] : route(offer.job).choices) {
    if (!is_among(first, state_.cluster.host_set(hosts)) || judge_in(queue, offer.job).kind != Verdict::Kind::go)
      continue;
    offer.queue = queue;
    return;
  }
}

// Only GPUs depend on the hosts, since a job has so many on each.
Verdict QueueGate::judge_offer(const Offer& offer) {
  Verdict verdict =
      quotas_.judge(state_.jobs[offer.job].owner, or_own(offer.queue, offer.job), load_of(offer.job, offer.allocation));
  // While other jobs run, it may yet get fewer hosts.
  if (verdict.kind == Verdict::Kind::reject && state_.runs.size() > 0) verdict.kind = Verdict::Kind::wait;
  return verdict;
}

}  // namespace joulesim
