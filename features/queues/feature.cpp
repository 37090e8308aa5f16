// Queues and quotas: which queues admit each job, and how much may run in each.
#include "scenario/feature.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "features/queues/config.hpp"
#include "models/queues.hpp"
#include "policies/verdict.hpp"
#include "sim/gates/gate.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

// Counts the running jobs, cores and GPUs against each quota.
class QuotaUsage {
 public:
  QuotaUsage(const JobList& jobs, const std::vector<Quota>& quotas)
      : jobs_(jobs), quotas_(quotas), entries_(jobs.owners.size()) {
    for (const Quota& quota : quotas) {
      reasons_.push_back(
          {"quota " + quote(quota.name) + " is used up", "needs more than quota " + quote(quota.name) + " allows"});
    }
  }

  // Checks whether `owner` may add `more` in `queue`. Rejects if `more` alone exceeds a quota; waits if one is full.
  Verdict judge(OwnerId owner, Name queue, const Load& more) {
    Verdict verdict;
    for (const auto& [quota, running] : entries_for(owner, queue)) {
      if (!quotas_[quota].most.holds(more)) return Verdict::reject(reasons_[quota].too_small);
      if (!quotas_[quota].most.holds(*running + more)) verdict = Verdict::wait(Cause::quota, reasons_[quota].full);
    }
    return verdict;
  }

  void add(OwnerId owner, Name queue, const Load& change) {
    for (const Entry& entry : entries_for(owner, queue)) *entry.running = *entry.running + change;
  }

 private:
  struct Reasons {
    std::string full;
    std::string too_small;
  };

  struct Entry {
    std::size_t quota = 0;
    Load* running = nullptr;
  };

  const std::vector<Entry>& entries_for(OwnerId owner, Name queue) {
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

  const JobList& jobs_;
  const std::vector<Quota>& quotas_;
  std::vector<Reasons> reasons_;
  std::map<std::pair<std::size_t, std::vector<Name>>, Load> running_;  // Keyed by quota and its `per` fields' values.
  IdVector<OwnerId, std::map<Name, std::vector<Entry>>> entries_;
};

// Lets a job start only if some queue admits it and has quota left for it, and chooses that queue.
class QueueGate final : public Gate {
 public:
  QueueGate(const State& state, const QueueRules& rules)
      : state_(state), rules_(rules), quotas_(state.jobs, rules.quotas) {
    for (const Request& request : state.jobs.requests) fewest_hosts_.add(Demand(request, state.cluster).fewest_hosts());
  }

  void on_start(const RunningJob& run) override {
    quotas_.add(state_.jobs[run.job].owner, or_own(run.queue, run.job), load_on(run.job, hosts_used(run.allocation)));
  }

  void on_end(const RunningJob& run) override {
    quotas_.add(state_.jobs[run.job].owner, or_own(run.queue, run.job),
                Load{} - load_on(run.job, hosts_used(run.allocation)));
  }

  Verdict judge_job(JobId job) override {
    const Route& own = route(job);
    if (!own.obstacle.empty()) return Verdict::reject(own.obstacle);
    Verdict mildest = judge_in(state_.jobs.owner(job).queue, job);
    for (std::size_t at = 1; at < own.choices.size() && mildest.kind != Verdict::Kind::go; ++at) {
      if (const Verdict other = judge_in(own.choices[at].queue, job); other.kind < mildest.kind) mildest = other;
    }
    return mildest;
  }

  HostFilter bars(JobId job) override {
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

  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::quota, "the queues of the free hosts are at a quota");
  }

  // A job on the hosts of several queues counts in that of its first host, as Grid Engine's accounting has it.
  void assign_queue(Offer& offer) override {
    const HostId first = offer.allocation.front().hosts.first;
    for (const auto& [queue, hosts] : route(offer.job).choices) {
      if (!is_among(first, state_.cluster.host_set(hosts)) || judge_in(queue, offer.job).kind != Verdict::Kind::go)
        continue;
      offer.queue = queue;
      return;
    }
  }

  // Only a job's GPUs depend on its allocation, since it asks for a number on each host.
  Verdict judge_offer(const Offer& offer) override {
    Verdict verdict = quotas_.judge(state_.jobs[offer.job].owner, or_own(offer.queue, offer.job),
                                    load_on(offer.job, hosts_used(offer.allocation)));
    // While other jobs run, this job may yet get fewer hosts.
    if (verdict.kind == Verdict::Kind::reject && state_.running.size() > 0) verdict.kind = Verdict::Kind::wait;
    return verdict;
  }

 private:
  [[nodiscard]] const Route& route(JobId job) const { return rules_.routes[state_.jobs.request(job).route]; }
  [[nodiscard]] Name or_own(Name queue, JobId job) const {
    return queue != Name{} ? queue : state_.jobs.owner(job).queue;
  }

  [[nodiscard]] Load load_on(JobId job, std::int64_t hosts) const {
    const Request& request = state_.jobs.request(job);
    return {1, request.cores, request.gpus_on(hosts)};
  }

  // Checks the quotas in `queue`, assuming that the job runs on the fewest hosts that could hold it.
  Verdict judge_in(Name queue, JobId job) {
    return quotas_.judge(state_.jobs[job].owner, queue, load_on(job, fewest_hosts_[state_.jobs[job].request]));
  }

  const State& state_;
  const QueueRules& rules_;
  QuotaUsage quotas_;
  IdVector<RequestId, std::int32_t> fewest_hosts_;
};

class QueuesFeature final : public Feature {
 public:
  QueuesFeature(Scenario& scenario, const std::string& /*folder*/) : config_(scenario.settings) {}

  void prepare_jobs(const FeatureContext& run) override {
    Result& result = run.result;
    if (!result.follows_record) result.queues = config_.apply(result.workload.jobs, result.cluster, run.scenario.notes);
  }
  void install(const FeatureContext& run, Simulation& simulation) override {
    if (run.result.queues.has_rules())
      simulation.add(std::make_unique<QueueGate>(simulation.state(), run.result.queues));
  }

 private:
  QueueConfig config_;
};

const FeatureRegistration<QueuesFeature> registration({.order = 10, .keys = {"queues", "quotas"}});

}  // namespace
}  // namespace joulesim
