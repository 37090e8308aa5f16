#include "policies/parameter.hpp"

#include <fmt/format.h>

namespace joulesim {

ParameterType ParameterType::boolean() {
  return {"true or false", [](const Setting& value) { std::ignore = value.as_boolean(); }};
}

ParameterType ParameterType::ghz() {
  return {"GHz", [](const Setting& value) { std::ignore = value.as_ghz(); }};
}

ParameterType ParameterType::number(double least, double most) {
  return {most == largest_amount ? fmt::format("from {}", least) : fmt::format("{} to {}", least, most),
          [=](const Setting& value) { std::ignore = value.as_number(least, most); }};
}

ParameterType ParameterType::count(std::int32_t least, std::int32_t most) {
  return {most == INT32_MAX ? fmt::format("whole, from {}", least) : fmt::format("whole, {} to {}", least, most),
          [=](const Setting& value) { std::ignore = value.as_count(least, most); }};
}

ParameterType ParameterType::duration() {
  return {"duration", [](const Setting& value) { std::ignore = value.as_duration(); }};
}

ParameterType ParameterType::amounts(std::vector<std::string_view> keys) {
  return {"table", [keys = std::move(keys)](const Setting& table) {
            if (!keys.empty()) table.allow_only(keys);
            for (const Setting& member : table.members()) std::ignore = member.as_number(0, largest_amount);
          }};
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
