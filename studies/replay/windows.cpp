#include "studies/replay/windows.hpp"

#include <cmath>
#include <map>

#include "policies/fairshare/maui/windows.hpp"

namespace joulesim {
namespace {

using maui::credentials;
using maui::Target;

bool is_off(const Target& target, double percent, double weighted_usage) {
  constexpr double tolerance = 5;
  switch (target.kind) {
    case Target::Kind::target: return std::abs(percent - target.value) > tolerance;
    case Target::Kind::floor: return percent < target.value;
    case Target::Kind::absolute_cap: return weighted_usage > target.value;
    default: return percent > target.value;
  }
}

class WindowWatch final : public UsageMeter<Process> {
 public:
  WindowWatch(const State& state, maui::Settings settings)
      : UsageMeter(state),
        state_(state),
        settings_(std::move(settings)),
        rules_(settings_.windows, state.cluster),
        begun_(state.now),
        total_(settings_.windows, begun_, nullptr),
        accounts_of_(state.jobs.owners.size()) {
    for (std::size_t kind = 0; kind < credentials.size(); ++kind) {
      for (const auto& [name, target] : settings_.by_credential[kind].targets) {
        if (name != "DEFAULT") party(kind, name);
      }
      for (const auto& [name, past] : settings_.by_credential[kind].past) party(kind, name);
    }
  }

  void on_submit(JobId job) override { open_accounts(state_.jobs[job].owner); }

  void on_past_run(const PastRun& run) override {
    if (!settings_.windows.past.empty()) return;
    open_accounts(run.owner);
    for (maui::WindowAccount* account : accounts_of_[run.owner])
      account->add_past(rules_.growth(UsageRate(run, state_)), run.from, run.to, state_.now);
  }

  void open_accounts(OwnerId id) {
    std::vector<maui::WindowAccount*>& accounts = accounts_of_[id];
    if (!accounts.empty()) return;
    accounts.push_back(&total_);
    const Owner& owner = state_.jobs.owners[id];
    for (std::size_t kind = 0; kind < credentials.size(); ++kind) {
      if (credentials[kind].of(owner) == Name{}) continue;
      Party& own = party(kind, state_.jobs.names[credentials[kind].of(owner)]);
      accounts.push_back(&own.usage);
      if (kind > 0)
        accounts.push_back(&own.users.try_emplace(state_.jobs.names[owner.user], settings_.windows).first->second);
    }
  }

  WindowReport report() {
    WindowReport report{state_.now, settings_.windows, rules_.weights(), total_.at(state_.now)};
    for (double& total : report.totals) total /= rules_.charge() == Charge::energy ? joules_in_a_kwh : 3600;
    for (std::size_t kind = 0; kind < credentials.size(); ++kind) {
      for (auto& [name, own] : parties_[kind]) {
        WindowReport::Row& row = report.rows[kind].emplace_back(row_of(name, own.usage, total_));
        row.target = settings_.by_credential[kind].target_of(name);
        row.off_target = row.target && is_off(*row.target, row.percent, rules_.weighted(own.usage.at(state_.now)));
        for (auto& [user, usage] : own.users) row.users.push_back(row_of(user, usage, own.usage));
      }
    }
    return report;
  }

 private:
  struct Party {
    maui::WindowAccount usage;
    std::map<std::string_view, maui::WindowAccount> users;
  };

  Party& party(std::size_t kind, std::string_view name) {
    return parties_[kind]
        .try_emplace(name, Party{{settings_.windows, begun_, settings_.by_credential[kind], name}})
        .first->second;
  }

  void charge(const RunningJob& run, const UsageRate& draw, int sign) override {
    for (maui::WindowAccount* account : accounts_of_[state_.jobs[run.job].owner])
      account->change(rules_.growth(draw), sign, state_.now);
  }

  WindowReport::Row row_of(std::string_view name, maui::WindowAccount& part, maui::WindowAccount& whole) const {
    const std::vector<double>& all = whole.at(state_.now);
    WindowReport::Row row{.name = std::string(name), .windows = part.at(state_.now)};
    row.percent = rules_.percent(row.windows, all);
    for (std::size_t at = 0; at < all.size(); ++at)
      row.windows[at] = row.windows[at] > 0 ? 100 * row.windows[at] / all[at] : no_figure;
    return row;
  }

  const State& state_;
  maui::Settings settings_;
  maui::WindowRules rules_;
  Time begun_;
  maui::WindowAccount total_;
  maui::ByCredential<std::map<std::string_view, Party>> parties_;
  IdVector<OwnerId, std::vector<maui::WindowAccount*>> accounts_of_;
};

// If the run has another priority policy, the settings are Maui's defaults, with no targets.
maui::Settings settings_for(const PolicyChoice& choice, const Setting& overrides, const JobList& jobs) {
  const bool is_maui = choice.policy->name == "maui";
  Setting scenario;
  Setting& table = scenario.set("priority", is_maui ? choice.parameters : Setting());
  table.set("policy", {std::string("maui"), {}});
  if (const Setting* charge = choice.parameters.find("charge")) table.set("charge", *charge);
  for (const Setting& value : overrides.members()) table.set(value.key(), value);
  Notes unused;
  maui::Settings settings(PolicyChoices(scenario, unused)[Decision::priority].parameters, jobs);
  if (!is_maui) settings.by_credential = {};
  return settings;
}

}  // namespace

WindowReport windows_in_replay(const ReplayRequest& request, const Setting& overrides) {
  Replay replay(request);
  const State& state = replay.simulation().state();
  const Scenario& scenario = replay.experiment().scenario;
  auto listener =
      std::make_unique<WindowWatch>(state, settings_for(scenario.policies[Decision::priority], overrides, state.jobs));
  WindowWatch& watch = *listener;
  replay.simulation().add(std::move(listener));
  replay.advance();
  WindowReport report = watch.report();
  report.notes = scenario.notes;
  return report;
}

}  // namespace joulesim
