// Maui's fairshare parameters, which both the policy and `mdiag` go by.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/job.hpp"
#include "policies/parameter.hpp"

namespace joulesim::maui {

struct Credential {
  std::string_view name;  // As in its parameters: usercfg, fsuserweight.
  Name (*of)(const Owner&);
};

inline constexpr std::array<Credential, 5> credentials{{
    {"user", [](const Owner& owner) { return owner.user; }},
    {"group", [](const Owner& owner) { return owner.group; }},
    {"account", [](const Owner& owner) { return owner.account != Name{} ? owner.account : owner.project; }},
    {"qos", [](const Owner& owner) { return owner.qos; }},
    {"class", [](const Owner& owner) { return owner.queue; }},
}};

template <class Value>
using ByCredential = std::array<Value, credentials.size()>;

struct Target {
  // Each is its suffix.
  enum class Kind : char { target = ' ', floor = '+', ceiling = '-', absolute_cap = '^', relative_cap = '%' };

  double value = 0;
  Kind kind = Kind::target;

  [[nodiscard]] bool is_cap() const { return kind == Kind::absolute_cap || kind == Kind::relative_cap; }
};

// USERCFG and its like, with the weights that go with them.
struct CredentialSettings {
  std::map<std::string, Target, std::less<>> targets;  // With DEFAULT, if there is one.
  std::map<std::string, double, std::less<>> priorities;
  std::map<std::string, std::vector<double>, std::less<>> past;  // Percentages of WindowSettings::past.
  double fairshare_weight = 0;
  double fairshare_cap = 0;
  double priority_weight = 0;

  [[nodiscard]] std::optional<Target> target_of(std::string_view name) const;
  [[nodiscard]] double priority_of(std::string_view name) const;
};

struct WindowSettings {
  enum class Measure : std::uint8_t { dedicated, equivalent, utilized, energy };

  Measure measure = Measure::dedicated;
  bool relative_terms = false;  // FSPOLICY ends in %.
  std::size_t depth = 0;
  Duration interval{};
  double decay = 1;
  bool averages_usage = false;
  std::vector<double> past;  // All usage before the trace, in each window from the newest.

  // As mdiag prints it.
  [[nodiscard]] std::string policy_name() const;
};

struct Settings {
  // `table` has been checked against parameters(), and has their defaults.
  Settings(const Setting& table, const JobList& jobs);

  WindowSettings windows;
  ByCredential<CredentialSettings> by_credential;
};

std::vector<Parameter> parameters();

}  // namespace joulesim::maui
