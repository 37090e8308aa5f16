// Declares a policy's parameter, for validating scenarios and for generating help. registry.hpp has an example.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/setting.hpp"

namespace joulesim {

// The upper bound on shares, tickets and weights, so that their products stay finite.
inline constexpr double largest_amount = 1e15;

// The values that a parameter accepts. `name` describes them in the help. Numeric bounds are inclusive.
struct ParameterType {
  std::string name;
  std::function<void(const Setting&)> check;  // Throws InputError for an invalid value.

  static ParameterType boolean();
  static ParameterType ghz();
  static ParameterType number(double least, double most = largest_amount);
  static ParameterType count(std::int32_t least, std::int32_t most = INT32_MAX);
  static ParameterType duration();
  static ParameterType choice(std::vector<std::string_view> words);
  static ParameterType names();
  static ParameterType path();
  // A table of non-negative numbers. If `keys` is not empty, only those keys are allowed.
  static ParameterType amounts(std::vector<std::string_view> keys = {});
};

// `name` is the key in the scenario, and `fallback` its default. Without a default, the key may be absent unless it is
// `required`. `name` and `help` are not copied, so they should be string literals.
struct Parameter {
  std::string_view name;
  ParameterType type;
  std::optional<Setting::Value> fallback;
  bool required = false;
  std::string_view help;
};

inline Parameter flag_parameter(std::string_view name, bool fallback, std::string_view help) {
  return {.name = name, .type = ParameterType::boolean(), .fallback = fallback, .help = help};
}

}  // namespace joulesim
