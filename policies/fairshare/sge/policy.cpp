// Grid Engine's order of dispatch, as Son of Grid Engine 8.1.9 computes it. docs/fairshare.md has the rules.
#include <limits>
#include <set>

#include "policies/fairshare/sge/cycle.hpp"
#include "policies/fairshare/tree_settings.hpp"
#include "policies/priority/sorted_queue.hpp"

namespace joulesim::sge {
namespace {

// A pass goes down the cycle's list once for each queue priority. Tickets are not computed again on the way.
class GridEngine final : public UsageMeter<Priority> {
 public:
  explicit GridEngine(const Setup& setup)
      : UsageMeter(setup.state),
        state_(setup.state),
        config_(setup),
        accounts_(setup, config_),
        jobs_by_node_(state_, accounts_.shares()),
        cycle_(state_, config_, accounts_, jobs_by_node_),
        queue_(state_, jobs_by_node_.sizes()),
        refusals_(accounts_.shares().tree.nodes().size()) {
    for (const Request& request : state_.jobs.requests) tiers_.insert(request.queue_priority);
  }

  void add(JobId job) override {
    jobs_by_node_.add_pending(job);
    queue_.add(job);
  }

  void take(JobId job) override {
    jobs_by_node_.remove_pending(job);
    queue_.take(job);
    queue_.rewind();
    given_.reset();
    candidate_.reset();
  }

  void rewind() override {
    jobs_by_node_.settle();
    begun_ = false;
    tier_ = tiers_.begin();
    begin_tier();
  }

  std::optional<JobId> next(const QueueFilter& filter) override {
    if (const auto last = std::exchange(given_, std::nullopt); last && !filter.repeats)
      refusals_[accounts_.leaf_of(*last)] = {sweep_, *last};
    for (; tier_ != tiers_.end(); ++tier_, begin_tier()) {
      if (!tier_has_more(filter)) continue;
      if (!std::exchange(begun_, true)) cycle_.begin();
      while (const Unit* unit = cycle_.pending(unit_, filter, like_a_refusal_)) {
        given_ = next_task(*unit, filter);
        if (given_) return given_;
        ++unit_;
        task_ = 0;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] const Shares* shares() const override { return &accounts_.shares(); }

  PriorityFactors priority_factors() override {
    jobs_by_node_.settle();
    cycle_.begin(true);
    PriorityFactors priority_factors{
        .account_columns = {{"shares", 2}, {"usage", 1}, {"long_term", 5}, {"short_term", 5}},
        .job_columns = {{"stckt"},
                        {"ftckt"},
                        {"otckt"},
                        {"tckts"},
                        {"rrcontr"},
                        {"wtcontr"},
                        {"dlcontr"},
                        {"ntckts", 5},
                        {"nurg", 5},
                        {"npprior", 5},
                        {"prior", 5}}};
    list_accounts(accounts_.shares(), [&](NodeId node) { return figures(node); }, priority_factors);
    for (const Unit& unit : cycle_.running()) priority_factors.jobs[unit.job] = figures(unit);
    std::size_t at = 0;
    while (const Unit* unit = cycle_.pending(at++)) {
      for (std::uint32_t place = unit->place; place < unit->end; ++place)
        priority_factors.jobs[jobs_by_node_.pending(unit->leaf)[place].job] = figures(*unit);
    }
    return priority_factors;
  }

 private:
  // A leaf's last job that next() returned and that was not taken.
  struct Refusal {
    std::uint64_t sweep = 0;
    JobId job;
  };

  void charge(const RunningJob& run, const UsageRate& draw, int sign) override {
    accounts_.charge(run.job, draw, sign);
    jobs_by_node_.count_running(run.job, sign);
  }

  void begin_tier() {
    ++sweep_;
    unit_ = task_ = 0;
    given_.reset();
    candidate_.reset();
    queue_.rewind();
  }

  [[nodiscard]] bool is_wanted(JobId job, const QueueFilter& filter) const {
    if (!filter.admits(jobs_by_node_.sizes()[state_.jobs[job].request], state_.estimate(job))) return false;
    if (state_.jobs.request(job).queue_priority != *tier_) return false;
    const Refusal& refusal = refusals_[accounts_.leaf_of(job)];
    if (refusal.sweep != sweep_) return true;
    return !state_.alike(refusal.job, job) &&
           (!cycle_.tree_alone_decides() || is_senior(state_.jobs, refusal.job, job));
  }

  // `queue_` can tell in bulk that no candidate is left at this queue priority, which saves ranking the remaining jobs.
  bool tier_has_more(QueueFilter filter) {
    filter.repeats = false;
    while (!candidate_ || !is_wanted(*candidate_, filter)) {
      candidate_ = queue_.next(filter);
      if (!candidate_) return false;
    }
    return true;
  }

  std::optional<JobId> next_task(const Unit& unit, const QueueFilter& filter) {
    while (unit.place + task_ < unit.end) {
      const JobId job = jobs_by_node_.pending(unit.leaf)[unit.place + task_++].job;
      if (is_wanted(job, filter)) return job;
      if (unit.place + task_ < unit.end && jobs_by_node_.is_regular(job)) break;
    }
    return std::nullopt;
  }

  [[nodiscard]] PriorityFactors::Figures figures(NodeId node) const {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    const double shares = accounts_.shares().tree[node].shares;
    if (jobs_by_node_.active().count(node) == 0) return {shares, accounts_.stored(node), none, none};
    return {shares, accounts_.usage(node), cycle_.entitlements()[node].long_term,
            cycle_.entitlements()[node].short_term};
  }

  [[nodiscard]] PriorityFactors::Figures figures(const Unit& unit) const {
    const Cycle::Priority terms = cycle_.priority(unit);
    return {unit.share_tickets, unit.functional_tickets, unit.override_tickets, unit.tickets(), terms.rrcontr,
            terms.wtcontr,      terms.dlcontr,           terms.ntckts,          terms.nurg,     terms.npprior,
            terms.prior};
  }

  const State& state_;
  Config config_;
  Accounts accounts_;
  JobsByShareNode jobs_by_node_;
  Cycle cycle_;
  SortedQueue queue_;
  std::set<std::int32_t, std::greater<>> tiers_;

  bool begun_ = false;
  std::set<std::int32_t, std::greater<>>::const_iterator tier_;
  std::uint64_t sweep_ = 0;
  std::size_t unit_ = 0;
  std::uint32_t task_ = 0;
  std::optional<JobId> given_;
  std::optional<JobId> candidate_;  // A job that may still be a candidate. The cursor of `queue_` is on it.
  IdVector<NodeId, Refusal> refusals_;
  Refused like_a_refusal_ = [this](JobId job) {
    const Refusal& refusal = refusals_[accounts_.leaf_of(job)];
    return refusal.sweep == sweep_ && state_.alike(refusal.job, job);
  };
};

const Registration<GridEngine> sge(
    {.name = "sge",
     .help = "Grid Engine: share-tree, functional and override tickets, urgency and POSIX priority.",
     .parameters = parameters()});

}  // namespace
}  // namespace joulesim::sge
