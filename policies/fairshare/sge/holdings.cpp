#include "policies/fairshare/sge/holdings.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "policies/priority/ties.hpp"

namespace joulesim::sge {
namespace {

constexpr std::size_t own_category = Holdings::categories;
using ByCategory = std::array<double, Holdings::categories + 1>;

// Counts each holder's running units, including pending ones that are treated as started.
class Counts {
 public:
  Counts(const Holdings& holdings, std::int32_t Request::* own, const State& state, std::span<const Unit> running)
      : holdings_(holdings), own_(own), state_(state), counts_(holdings.amounts.size()) {
    for (const Unit& unit : running) add(unit);
  }

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const auto& holders(const Unit& unit) const { return holdings_.holders[state_.jobs[unit.job].owner]; }
  [[nodiscard]] std::int32_t own(const Unit& unit) const { return state_.jobs.request(unit.job).*own_; }
  [[nodiscard]] bool is_only_unit(const Unit& unit, std::size_t category) const {
    return counts_[holders(unit)[category]] == 1;
  }

  // The unit's amount in each category, as if each holder had `more` additional units.
  [[nodiscard]] ByCategory parts(const Unit& unit, int more = 0) const {
    ByCategory parts{};
    for (std::size_t category = 0; category < own_category; ++category) {
      const std::uint32_t holder = holders(unit)[category];
      parts[category] = holdings_.amounts[holder] / (holdings_.shared ? counts_[holder] + more : 1);
    }
    parts[own_category] = own(unit);
    return parts;
  }

  void add(const Unit& unit) {
    for (const std::uint32_t holder : holders(unit)) ++counts_[holder];
  }

 private:
  const Holdings& holdings_;
  std::int32_t Request::* own_;
  const State& state_;
  std::vector<std::int32_t> counts_;
};

// Pending units with the same user, project and department, and the same job share or job override tickets.
struct Class {
  std::vector<Unit*> units;  // The remaining units, in reverse order.
  double trial = 0;

  [[nodiscard]] Unit& first() const { return *units.back(); }
};

std::vector<Class> classes_of(std::span<Unit> pending, const Counts& counts, bool by_carry) {
  using Key = std::pair<std::array<std::uint32_t, Holdings::categories>, std::int32_t>;
  std::map<Key, Class> by_key;
  for (Unit& unit : pending) {
    if (const Key key{counts.holders(unit), counts.own(unit)}; key != Key{}) by_key[key].units.push_back(&unit);
  }
  std::vector<Class> classes;
  classes.reserve(by_key.size());
  for (auto& [key, each] : by_key) {
    const auto behind = [&](const Unit* a, const Unit* b) {
      const double lead = by_carry ? without_noise(b->carry) - without_noise(a->carry) : 0;
      return lead != 0 ? lead > 0 : is_senior(counts.state(), b->job, a->job);
    };
    std::ranges::reverse(each.units);
    if (!std::ranges::is_sorted(each.units, behind)) std::ranges::sort(each.units, behind);
    classes.push_back(std::move(each));
  }
  return classes;
}

// Takes the first unit of the class with the highest trial value.
Unit& take_winner(std::vector<Class>& classes, bool with_carry, const State& state) {
  const auto worth = [&](const Class& each) {
    return without_noise(each.trial + (with_carry ? each.first().carry : 0));
  };
  const auto winner = std::ranges::max_element(classes, [&](const Class& a, const Class& b) {
    return worth(a) != worth(b) ? worth(a) < worth(b) : is_senior(state, b.first().job, a.first().job);
  });
  Unit& unit = winner->first();
  winner->units.pop_back();
  if (winner->units.empty()) classes.erase(winner);
  return unit;
}

double sum_of(const ByCategory& parts) { return std::accumulate(parts.begin(), parts.end(), 0.0); }

class FunctionalPolicy {
 public:
  FunctionalPolicy(const Config& config, const State& state, std::span<const Unit> running)
      : config_(config), counts_(config.functional_shares, &Request::job_share, state, running) {
    for (const Unit& unit : running) std::ranges::transform(sums_, counts_.parts(unit), sums_.begin(), std::plus{});
  }

  void value_running(std::span<Unit> running) const {
    double weights = 0;
    for (std::size_t category = 0; category < sums_.size(); ++category)
      weights += sums_[category] > 0 ? config_.category_weights[category] : 0;
    for (Unit& unit : running) unit.functional_tickets = value(counts_.parts(unit), sums_, weights);
  }

  void value_pending(std::span<Unit> pending) {
    const bool named = config_.names('f');
    std::vector<Class> classes = classes_of(pending, counts_, named);
    for (std::int64_t turn = 0; turn < config_.max_functional_jobs && !classes.empty(); ++turn) {
      for (Class& each : classes) each.trial = trial_value(each.first());
      Unit& winner = take_winner(classes, named, counts_.state());
      winner.functional_tickets = start(winner);
      if (named) winner.carry += winner.functional_tickets;
    }
    for (const Class& each : classes) {
      for (Unit* unit : each.units) {
        unit->functional_tickets = each.trial;
        if (named && unit != &each.first()) unit->carry += each.trial;
      }
    }
  }

 private:
  [[nodiscard]] double value(const ByCategory& parts, const ByCategory& sums, double weights) const {
    double part = 0;
    for (std::size_t category = 0; category < sums.size() && weights > 0; ++category) {
      if (sums[category] > 0) part += config_.category_weights[category] / weights * parts[category] / sums[category];
    }
    return config_.functional_tickets * part;
  }

  [[nodiscard]] bool adds_up(std::size_t category) const {
    return category == own_category || !config_.functional_shares.shared;
  }

  [[nodiscard]] double trial_value(const Unit& unit) const {
    const ByCategory parts = counts_.parts(unit, 1);
    ByCategory sums = sums_;
    for (std::size_t category = 0; category < sums.size(); ++category)
      sums[category] += 0.001 + (adds_up(category) ? parts[category] : 0);
    return value(parts, sums, sum_of(config_.category_weights));
  }

  // Treats the unit as started, and returns its tickets.
  double start(const Unit& unit) {
    counts_.add(unit);
    const ByCategory parts = counts_.parts(unit);
    for (std::size_t category = 0; category < sums_.size(); ++category) {
      if (adds_up(category) || counts_.is_only_unit(unit, category)) sums_[category] += parts[category];
    }
    return value(parts, sums_, sum_of(config_.category_weights));
  }

  const Config& config_;
  Counts counts_;
  ByCategory sums_{};
};

}  // namespace

void give_functional_tickets(const Config& config, const State& state, std::span<Unit> running,
                             std::span<Unit> pending) {
  if (config.functional_tickets == 0) return;
  FunctionalPolicy policy(config, state, running);
  policy.value_running(running);
  policy.value_pending(pending);
}

void give_override_tickets(const Config& config, const State& state, std::span<Unit> running, std::span<Unit> pending) {
  Counts counts(config.override_tickets, &Request::override_tickets, state, running);
  for (Unit& unit : running) unit.override_tickets = sum_of(counts.parts(unit));
  const bool shared = config.override_tickets.shared;
  const bool named = config.names('o');
  for (std::vector<Class> classes = classes_of(pending, counts, named); !classes.empty();) {
    for (Class& each : classes) each.trial = sum_of(counts.parts(each.first(), 1));
    Unit& winner = take_winner(classes, false, state);
    counts.add(winner);
    winner.override_tickets = sum_of(counts.parts(winner));
    if (named || shared) winner.carry += winner.override_tickets;
  }
}

}  // namespace joulesim::sge
