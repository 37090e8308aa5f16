#include "policies/parameter.hpp"

#include <fmt/format.h>

#include <tuple>

namespace joulesim {

ParameterType ParameterType::boolean() {
  return {"true or false", [](const Setting& value) { std::ignore = value.as_boolean(); }};
}

ParameterType ParameterType::ghz() {
  return {"GHz", [](const Setting& value) { std::ignore = value.as_ghz(); }};
}

ParameterType ParameterType::number(double least, double most) {
  return {fmt::format("{} to {}", least, most),
          [=](const Setting& value) { std::ignore = value.as_number(least, most); }};
}

ParameterType ParameterType::choice(std::vector<std::string_view> words) {
  std::string name = fmt::to_string(fmt::join(words, " or "));
  return {std::move(name), [words = std::move(words)](const Setting& value) { std::ignore = value.as_choice(words); }};
}

ParameterType ParameterType::names() {
  return {"names or globs", [](const Setting& value) {
            for (const Setting& item : value.items()) std::ignore = item.as_text();
          }};
}

ParameterType ParameterType::path() {
  return {"file", [](const Setting& value) { std::ignore = value.as_text(); }};
}

}  // namespace joulesim
