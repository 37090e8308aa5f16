// The known policies. Each declares its parameters once, for validation, `joulesim policies` and the manual.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "models/notes.hpp"
#include "models/text/setting.hpp"
#include "policies/parameter.hpp"
#include "policies/policy.hpp"

namespace joulesim {

// What a policy's constructor gets. `parameters` is checked and complete.
struct Setup {
  const State& state;
  const Setting& parameters;
  Notes& notes;
  const Foresight* foresight = nullptr;  // Only with PolicyInfo::needs_foresight.

  [[nodiscard]] const Setting& operator[](std::string_view name) const { return parameters.require(name, "..."); }
  [[nodiscard]] double number(std::string_view name) const { return (*this)[name].as_number(-1e300, 1e300); }
  // For a parameter without a default.
  [[nodiscard]] double number_or(std::string_view name, double fallback) const {
    return parameters.find(name) != nullptr ? number(name) : fallback;
  }
};

struct PolicyInfo {
  std::string_view name;
  std::string_view help;
  std::vector<Parameter> parameters;
  bool uses_tags = false;  // Every job then gets an energy tag.
  bool needs_foresight = false;
  Decision decision = Decision::priority;
  std::function<std::unique_ptr<Listener>(const Setup&)> make;
  bool built_in = false;
  std::string origin;  // For one from outside: the path of its plug-in, or words for where else it was defined.

  [[nodiscard]] bool declares(std::string_view parameter) const;
};

struct DecisionInfo {
  Decision decision;
  std::string_view name;  // Its table in a scenario.
  std::string_view question;
  std::string_view default_policy;
  std::vector<Parameter> parameters;  // Those that hold under every policy.
};

// In the order of the enum.
std::span<const DecisionInfo> decisions();
// By name.
std::vector<const PolicyInfo*> policies_for(Decision decision);
// Null if there is none of that name.
const PolicyInfo* find_policy(Decision decision, std::string_view name);
// It is in outside/admission.cpp, since a policy that is not built in is checked first.
void register_policy(PolicyInfo policy);
// Takes out of a resolved scenario the parameters that its policy for this decision has by default.
void erase_defaults(const DecisionInfo& decision, Setting& scenario);

// A constant of this type, in the policy's own file, is all that makes the policy known.
template <class Policy>
struct Registration {
  explicit Registration(PolicyInfo policy) {
#ifdef JOULESIM_BUILT_IN
    policy.built_in = true;
#endif
    policy.decision = Policy::decision;
    policy.make = [](const Setup& setup) -> std::unique_ptr<Listener> { return std::make_unique<Policy>(setup); };
    register_policy(std::move(policy));
  }
};

struct PolicyChoice {
  const PolicyInfo* policy = nullptr;
  Setting parameters;
};

class PolicyChoices {
 public:
  // Checks the scenario's table for each decision, and fills in the defaults there.
  PolicyChoices(Setting& scenario, Notes& notes);

  const PolicyChoice& operator[](Decision decision) const { return choices_[static_cast<std::size_t>(decision)]; }

  template <class Interface>
  std::unique_ptr<Interface> make(const State& state, Notes& notes, const Foresight* foresight = nullptr) const {
    const PolicyChoice& choice = (*this)[Interface::decision];
    const Setup setup{state, choice.parameters, notes, choice.policy->needs_foresight ? foresight : nullptr};
    return std::unique_ptr<Interface>(static_cast<Interface*>(choice.policy->make(setup).release()));
  }

 private:
  std::vector<PolicyChoice> choices_;
};

}  // namespace joulesim
