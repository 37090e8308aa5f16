#include "studies/replay/tickets.hpp"

#include <algorithm>
#include <map>

#include "policies/fairshare/metered.hpp"
#include "policies/fairshare/tree_settings.hpp"
#include "policies/fairshare/usage.hpp"

namespace joulesim {
namespace {

// The usage of finished jobs, with no decay, which is what accounting holds.
class Accounting final : public Metered<Process> {
 public:
  Accounting(const State& state, Charge charge)
      : Metered(state), state_(state), charge_(charge), totals_(state.jobs.owners.size()) {}

  void begin(Control& /*control*/) override {}

  void on_end(const Run& run) override {
    Metered::on_end(run);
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
  void charge(const Run& run, const Draw& draw, int sign) override {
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

TicketReport::Row row_of(JobId job, std::string_view state, Standings& standings, const JobList& jobs) {
  const Owner& owner = jobs.owner(job);
  const auto text = [&](Name name) { return std::string(jobs.names[name]); };
  Standings::Figures figures = std::move(standings.jobs[job]);
  figures.resize(standings.job_columns.size(), no_figure);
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

TicketReport report_standings(Standings standings, const State& state) {
  const JobList& jobs = state.jobs;
  TicketReport report{
      .time = state.now, .account_columns = standings.account_columns, .job_columns = standings.job_columns};
  for (Standings::Account& account : standings.accounts)
    report.accounts.push_back({std::move(account.name), std::move(account.figures)});
  for (const JobId job : jobs.all.ids()) {
    const Run* run = state.runs.find(job);
    if (run == nullptr) continue;
    report.rows.push_back(row_of(job, run->suspended ? "s" : "r", standings, jobs));
    if (run->queue != Name{}) report.rows.back().queue = jobs.names[run->queue];
  }
  std::map<std::tuple<std::int64_t, Time, std::string_view>, std::size_t> row_of_array;
  for (const auto& [job, held_because] : standings.waiting) {
    if (held_because.empty()) report.dispatch_order.emplace_back(jobs[job].id, jobs[job].task);
    if (jobs[job].task > 0) {
      const auto [row, is_new] =
          row_of_array.try_emplace({jobs[job].id, jobs[job].submit, held_because}, report.rows.size());
      if (!is_new) {
        ++report.rows[row->second].tasks;
        continue;
      }
    }
    report.rows.push_back(row_of(job, held_because.empty() ? "qw" : "hqw", standings, jobs));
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

  Standings standings = simulation.standings();
  if (simulation.shares() == nullptr)
    list_accounts(equal_shares(state.jobs), [](NodeId) { return Standings::Figures{}; }, standings);
  const auto usage = std::ranges::find(standings.account_columns, "usage", &Standings::Column::name);
  const auto place = usage - standings.account_columns.begin() + (usage != standings.account_columns.end() ? 1 : 0);
  standings.account_columns.insert(standings.account_columns.begin() + place, {"qacct_total", 1});
  for (Standings::Account& account : standings.accounts)
    account.figures.insert(account.figures.begin() + place, accounting.total(account.owners));

  TicketReport report = report_standings(std::move(standings), state);
  report.policy = replay.experiment().scenario.policies[Decision::priority].policy->name;
  report.zone = replay.experiment().result.zone;
  report.usage_unit = unit_of(charge);
  report.notes = replay.experiment().scenario.notes;
  return report;
}

}  // namespace joulesim
