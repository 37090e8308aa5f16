#include "policies/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>

namespace joulesim {
namespace {

std::map<std::pair<Decision, std::string_view>, PolicyInfo>& registry() {
  static std::map<std::pair<Decision, std::string_view>, PolicyInfo> policies;
  return policies;
}

void resolve(const Parameter& parameter, Setting& table) {
  const Setting& value = parameter.fallback ? table.with_default(parameter.name, *parameter.fallback)
                                            : table.require(parameter.name, "VALUE (see `joulesim policies`)");
  switch (parameter.type) {
    case Parameter::Type::boolean: std::ignore = value.as_boolean(); break;
    case Parameter::Type::ghz: std::ignore = value.as_ghz(); break;
    case Parameter::Type::choice: std::ignore = value.as_choice(parameter.choices); break;
  }
}

bool declares(const PolicyInfo& policy, std::string_view key) {
  return std::ranges::find(policy.parameters, key, &Parameter::name) != policy.parameters.end();
}

// `--set frequency.policy=default` should not stumble over the `ghz` that the file gives to `fixed`.
void drop_parameters_of_replaced_policy(const PolicyInfo& chosen, Setting& table, Notes& notes) {
  for (const PolicyInfo* other : policies_for(chosen.decision)) {
    for (const Parameter& parameter : other->parameters) {
      const Setting* value = table.find(parameter.name);
      if (value == nullptr || value->origin().command_line || declares(chosen, parameter.name)) continue;
      notes.warn(fmt::format("{} is left out, since policy {} has no such parameter.", value->path(), chosen.name));
      table.erase(parameter.name);
    }
  }
}

PolicyChoice choose(const DecisionInfo& decision, Setting& table, Notes& notes) {
  const std::vector<const PolicyInfo*> candidates = policies_for(decision.decision);
  std::vector<std::string_view> names(candidates.size());
  std::ranges::transform(candidates, names.begin(), &PolicyInfo::name);
  const Setting& name = table.with_default("policy", std::string(decision.default_policy));
  const PolicyInfo& policy = *candidates[name.as_choice(names)];
  if (name.origin().command_line) drop_parameters_of_replaced_policy(policy, table, notes);

  std::vector<Parameter> parameters = policy.parameters;
  parameters.insert(parameters.end(), decision.parameters.begin(), decision.parameters.end());
  std::vector<std::string_view> keys{"policy"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  for (const Setting& member : table.members()) {
    const auto owner = std::ranges::find_if(candidates, [&](const auto* any) { return declares(*any, member.key()); });
    if (owner == candidates.end() || declares(policy, member.key())) continue;
    member.fail(fmt::format("is no parameter of policy {}", policy.name),
                fmt::format("Remove it, or set {}.policy to {}.", decision.name, (*owner)->name));
  }
  table.allow_only(keys);
  for (const Parameter& parameter : parameters) resolve(parameter, table);
  return {&policy, table};
}

}  // namespace

std::span<const DecisionInfo> decisions() {
  static const Parameter limits{.name = "limits",
                                .type = Parameter::Type::choice,
                                .fallback = std::string("scale"),
                                .help = "Whether a slowed job's limit stretches with it, or stays and may kill it.",
                                .choices = {"scale", "keep"}};
  static const std::array<DecisionInfo, 5> all{{
      {Decision::priority, "priority", "who goes first", "fifo", {}},
      {Decision::backfill, "backfill", "who may pass whom", "easy", {}},
      {Decision::placement, "placement", "where", "pack", {}},
      {Decision::frequency, "frequency", "how fast", "default", {limits}},
      {Decision::sleep, "sleep", "which hosts are awake", "never", {}},
  }};
  return all;
}

std::vector<const PolicyInfo*> policies_for(Decision decision) {
  std::vector<const PolicyInfo*> found;
  for (const auto& [key, policy] : registry()) {
    if (policy.decision == decision) found.push_back(&policy);
  }
  return found;
}

void register_policy(PolicyInfo policy) {
  const std::pair key{policy.decision, policy.name};
  if (registry().contains(key)) throw std::logic_error(fmt::format("two policies are named {}", key.second));
  registry()[key] = std::move(policy);
}

PolicyChoices::PolicyChoices(Setting& scenario, Notes& notes) {
  for (const DecisionInfo& decision : decisions()) {
    choices_.push_back(choose(decision, scenario.with_default(decision.name, Setting::Table{}), notes));
  }
}

}  // namespace joulesim
