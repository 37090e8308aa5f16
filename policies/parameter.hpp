// A policy's parameter, as it is checked and documented.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/setting.hpp"

namespace joulesim {

// Of shares, tickets and weights, so that their products stay finite.
inline constexpr double largest_amount = 1e15;

struct ParameterType {
  std::string name;
  std::function<void(const Setting&)> check;  // Throws InputError.

  static ParameterType boolean();
  static ParameterType ghz();
  static ParameterType number(double least, double most = largest_amount);
  static ParameterType count(std::int32_t least, std::int32_t most = INT32_MAX);
  static ParameterType duration();
  static ParameterType choice(std::vector<std::string_view> words);
  static ParameterType names();
  static ParameterType path();
  // A table of numbers from 0, under any names or only under `keys`.
  static ParameterType amounts(std::vector<std::string_view> keys = {});
};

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
