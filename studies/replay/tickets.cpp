#include "studies/replay/tickets.hpp"

#include <algorithm>
#include <map>

#include "policies/fairshare/tree_settings.hpp"
#include "policies/fairshare/usage.hpp"
#include "policies/fairshare/usage_meter.hpp"

namespace joulesim {
namespace {

// The usage of finished jobs, with no decay, which is what accounting holds.
class Accounting final : public UsageMeter<Process> {
 public:
  Accounting(const State& state, Charge charge)
      : UsageMeter(state), state_(state), charge_(charge), totals_(state.jobs.owners.size()) {}

  void begin(Control& /*control*/) override {}

  void on_end(const RunningJob& run) override {
    UsageMeter::on_end(run);
    // A job that lost its hosts while they booted was never charged.
    if (const auto account = running_.extract(run.job))
      totals_[state_.jobs[run.job].owner] += account.mapped().at(state_.now, Decay{});
  }

  [[nodiscard]] double total(const std::vector<OwnerId>& owners) const {
    double sum = 0;
    for (const OwnerId owner : owners) sum += totals_[owner];
    return sum;
  }

 private:
  void charge(const RunningJob& run, const UsageRate& draw, int sign) override {
    running_[run.job].change(draw.of(charge_), sign, state_.now, Decay{});
  }

  const State& state_;
  Charge charge_;
  IdVector<OwnerId, double> totals_;
  std::map<JobId, UsageAccount> running_;
};

std::string_view unit_of(Charge charge) {
  if (charge == Charge::energy) return "joules";
  return charge == Charge::cpu_time ? "CPU seconds" : "core seconds";
}

TicketReport::Row row_of(JobId job, std::string_view state, PriorityFactors& priority_factors, const JobList& jobs) {
  const Owner& owner = jobs.owner(job);
  const auto text = [&](Name name) { return std::string(jobs.names[name]); };
  PriorityFactors::Figures figures = std::move(priority_factors.jobs[job]);
  figures.resize(priority_factors.job_columns.size(), no_figure);
  return {jobs[job].id,
          jobs[job].task,
          1,
          state,
          text(owner.user),
          text(owner.project),
          text(owner.queue),
          jobs.request(job).cores,
          std::move(figures)};
}

}  // namespace

TicketReport report_priority_factors(PriorityFactors priority_factors, const State& state) {
  const JobList& jobs = state.jobs;
  TicketReport report{.time = state.now,
                      .account_columns = priority_factors.account_columns,
                      .accounts = std::move(priority_factors.accounts),
                      .job_columns = priority_factors.job_columns};
  for (const JobId job : jobs.all.ids()) {
    const RunningJob* run = state.running.find(job);
    if (run == nullptr) continue;
    report.rows.push_back(row_of(job, run->suspended ? "s" : "r", priority_factors, jobs));
    if (run->queue != Name{}) report.rows.back().queue = jobs.names[run->queue];
  }
  std::map<std::tuple<std::int64_t, Time, std::string_view>, std::size_t> row_of_array;
  for (const auto& [job, held_because] : priority_factors.waiting) {
    if (held_because.empty()) report.dispatch_order.emplace_back(jobs[job].id, jobs[job].task);
    if (jobs[job].task > 0) {
      const auto [row, is_new] =
          row_of_array.try_emplace({jobs[job].id, jobs[job].submit, held_because}, report.rows.size());
      if (!is_new) {
        ++report.rows[row->second].tasks;
        continue;
      }
    }
    report.rows.push_back(row_of(job, held_because.empty() ? "qw" : "hqw", priority_factors, jobs));
    report.rows.back().held_because = held_because;
  }
  return report;
}

TicketReport tickets_in_replay(const ReplayRequest& request) {
  Replay replay(request);
  Simulation& simulation = replay.simulation();
  const State& state = simulation.state();
  const Charge charge = simulation.shares() != nullptr ? simulation.shares()->charge : Charge::core_time;
  auto listener = std::make_unique<Accounting>(state, charge);
  const Accounting& accounting = *listener;
  simulation.add(std::move(listener));
  replay.advance();

  PriorityFactors priority_factors = simulation.priority_factors();
  if (simulation.shares() == nullptr)
    list_accounts(equal_shares(state.jobs), [](NodeId) { return PriorityFactors::Figures{}; }, priority_factors);
  const auto usage = std::ranges::find(priority_factors.account_columns, "usage", &PriorityFactors::Column::name);
  const auto place =
      usage - priority_factors.account_columns.begin() + (usage != priority_factors.account_columns.end() ? 1 : 0);
  priority_factors.account_columns.insert(priority_factors.account_columns.begin() + place, {"qacct_total", 1});
  for (PriorityFactors::Account& account : priority_factors.accounts)
    account.figures.insert(account.figures.begin() + place, accounting.total(account.owners));

  TicketReport report = report_priority_factors(std::move(priority_factors), state);
  report.policy = replay.experiment().scenario.policies[Decision::priority].policy->name;
  report.zone = replay.experiment().result.zone;
  report.usage_unit = unit_of(charge);
  report.notes = replay.experiment().scenario.notes;
  return report;
}

}  // namespace joulesim
