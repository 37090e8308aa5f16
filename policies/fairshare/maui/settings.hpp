// Maui's fairshare parameters, used by both the policy and the `mdiag` report.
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
  std::string_view name;  // As spelled in parameter names, such as "user" in usercfg and fsuserweight.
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
  // Each value is the suffix that marks this kind of target in Maui's configuration.
  enum class Kind : char { target = ' ', floor = '+', ceiling = '-', absolute_cap = '^', relative_cap = '%' };

  double value = 0;
  Kind kind = Kind::target;

  [[nodiscard]] bool is_cap() const { return kind == Kind::absolute_cap || kind == Kind::relative_cap; }
};

// The settings for one type of credential (USERCFG, GROUPCFG and so on), with that type's weights.
struct CredentialSettings {
  std::map<std::string, Target, std::less<>> targets;  // By name, including any DEFAULT entry.
  std::map<std::string, double, std::less<>> priorities;
  std::map<std::string, std::vector<double>, std::less<>> past;  // In percent of WindowSettings::past.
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
  std::vector<double> past;  // The total usage before the trace begins, for each window, newest first.

  // The value of FSPOLICY, as mdiag prints it.
  [[nodiscard]] std::string policy_name() const;
};

struct Settings {
  // `table` must have been validated against parameters(), with the defaults filled in.
  Settings(const Setting& table, const JobList& jobs);

  WindowSettings windows;
  ByCredential<CredentialSettings> by_credential;
};

std::vector<Parameter> parameters();

}  // namespace joulesim::maui
