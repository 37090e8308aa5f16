// A policy's parameter, as it is checked and documented.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/setting.hpp"

namespace joulesim {

struct ParameterType {
  std::string name;
  std::function<void(const Setting&)> check;  // Throws InputError.

  static ParameterType boolean();
  static ParameterType ghz();
  static ParameterType number(double least, double most);
  static ParameterType choice(std::vector<std::string_view> words);
  static ParameterType names();
  static ParameterType path();
};

struct Parameter {
  std::string_view name;
  ParameterType type;
  std::optional<Setting::Value> fallback;
  bool required = false;
  std::string_view help;
};

}  // namespace joulesim
