#include "scenario/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "scenario/document_limits.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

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
  Setting container = json.is_array() ? Setting(Setting::List{}, origin) : Setting(Setting::Table{}, origin);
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

// A first pass of the parser, which keeps nothing.
void require_within_limits(const std::string& text, const std::string& name) {
  std::istringstream in(text);
  DocumentLimits limits([&] {
    return fmt::format(
        "{}:{}", name,
        1 + std::count(text.begin(), text.begin() + in.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in), '\n'));
  });
  // For each depth: the keys so far, and the path's length.
  std::vector<std::pair<std::size_t, std::size_t>> levels(1);
  std::ignore = nlohmann::json::parse(
      in,
      [&](int level, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
        using enum nlohmann::json::parse_event_t;
        const auto depth = static_cast<std::size_t>(level);
        if (event == object_end || event == array_end) return false;
        if (event == key) {
          levels[depth] = {levels[depth].first + 1,
                           levels[depth - 1].second + parsed.get_ref<const std::string&>().size()};
          limits.require_few(levels[depth].first, "keys in one table");
          return true;
        }
        limits.add_value(depth);
        limits.add_path(levels[depth].second);
        levels.resize(depth + 1);
        levels.emplace_back(0, levels[depth].second);
        return event != value;
      },
      true, true);
}

}  // namespace

Setting parse_json(const std::string& text, const std::string& name) {
  try {
    require_within_limits(text, name);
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
