#include "studies/scenario/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "studies/scenario/extent.hpp"

namespace joulesim {
namespace {

using Json = nlohmann::ordered_json;

// The parser keeps no lines, so an item of a list is known by its id or name.
Setting::Origin origin_of(const Json& item, const std::string& file, const Setting::Origin& list) {
  for (const char* key : {"id", "name"}) {
    if (!item.is_object() || !item.contains(key)) continue;
    constexpr std::size_t longest = 100;  // Each value within the item keeps a copy.
    return {fmt::format("{}, at {} {}", file, key, to_utf8(item[key].dump().substr(0, longest)))};
  }
  return list;
}

Setting convert(const Json& json, const std::string& file, const Setting::Origin& origin) {
  if (json.is_string()) return {json.get<std::string>(), origin};
  if (json.is_boolean()) return {json.get<bool>(), origin};
  if (json.is_number_integer() && std::abs(json.get<double>()) < 9e18) return {json.get<std::int64_t>(), origin};
  if (json.is_number()) return {json.get<double>(), origin};
  Setting container(json.is_array() ? Setting::Value(Setting::List{}) : Setting::Table{}, origin);
  for (const auto& member : json.items()) {
    const Json& value = member.value();
    if (value.is_null()) continue;
    if (json.is_array()) {
      container.append(convert(value, file, origin_of(value, file, origin)));
    } else {
      container.set(member.key(), convert(value, file, origin));
    }
  }
  return container;
}

}  // namespace

Setting parse_json(const std::string& text, const std::string& name) {
  require_modest_extent(text, Syntax::json, name);
  try {
    const Json json = Json::parse(text, nullptr, true, true);
    if (!json.is_object()) throw InputError(name, "is not a JSON object", "It must begin with {.");
    return convert(json, name, {name});
  } catch (const Json::parse_error& error) {
    const auto end = text.begin() + static_cast<std::ptrdiff_t>(std::min(error.byte, text.size()));
    throw InputError(fmt::format("{}:{}", name, 1 + std::count(text.begin(), end - (text.empty() ? 0 : 1), '\n')),
                     "bad JSON", "Check its quotes, commas and brackets.");
  } catch (const Json::out_of_range&) {
    throw InputError(name, "has a number that is out of range", "Give a smaller one.");
  }
}

}  // namespace joulesim
