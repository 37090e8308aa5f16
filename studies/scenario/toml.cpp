#include "studies/scenario/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <vector>

#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "studies/scenario/extent.hpp"

namespace joulesim {
namespace {

Setting::Origin origin_of(const toml::node& node, const Setting::Origin& file) {
  if (file.command_line) return file;
  return {fmt::format("{}:{}", file.where, node.source().begin.line)};
}

Setting::Value scalar_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* boolean = node.as_boolean()) return boolean->get();
  std::ostringstream date_or_time;
  node.visit([&](const auto& value) { date_or_time << value; });
  return date_or_time.str();
}

Setting convert(const toml::node& node, const Setting::Origin& file) {
  if (const toml::array* array = node.as_array()) {
    Setting list(Setting::List{}, origin_of(node, file));
    for (const toml::node& item : *array) list.append(convert(item, file));
    return list;
  }
  const toml::table* members = node.as_table();
  if (members == nullptr) return {scalar_of(node), origin_of(node, file)};
  std::vector<std::pair<std::string_view, const toml::node*>> in_order;  // toml++ sorts by key.
  for (const auto& [key, member] : *members) in_order.emplace_back(key.str(), &member);
  std::ranges::stable_sort(
      in_order, [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
  Setting table(Setting::Table{}, origin_of(node, file));
  for (const auto& [key, member] : in_order) table.set(key, convert(*member, file));
  return table;
}

std::optional<toml::table> try_parse(const std::string& text) {
  require_modest_extent(text, Syntax::toml, quote(text));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

Setting parse_value(std::string_view text, const Setting::Origin& origin) {
  const auto parsed = try_parse(fmt::format("value = {}", text));
  const toml::node* value = parsed && parsed->size() == 1 ? parsed->get("value") : nullptr;
  // Other text stays as typed: a file may be named 1e5, or 7#8.
  const bool keep_parsed = value != nullptr && (!value->is_value() || value->is_string() || value->is_boolean() ||
                                                fmt::to_string(value->value_or(0.0)) == text);
  return keep_parsed ? convert(*value, origin) : Setting(std::string(text), origin);
}

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : to_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') out += '\\';
    out += byte < 0x20 || byte == 0x7F ? fmt::format("\\u{:04X}", byte) : std::string(1, c);
  }
  return out + '"';
}

std::string inline_text(const Setting& setting) {
  std::vector<std::string> parts;
  if (setting.is<Setting::Table>()) {
    for (const Setting& member : setting.members())
      parts.push_back(key_text(member.key()) + " = " + inline_text(member));
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (setting.is<Setting::List>()) {
    for (const Setting& item : setting.items()) parts.push_back(inline_text(item));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  return setting.is<std::string>() ? in_quotes(setting.as_text()) : setting.as_text();
}

// Tables down to [hosts.NAME] get a header, and deeper ones are inline.
void write_table(const Setting& table, const std::string& header, int depth, std::string& out) {
  const auto has_header = [&](const Setting& member) { return member.is<Setting::Table>() && depth < 2; };
  const auto members = table.members();
  if (depth > 0 && (members.empty() || !std::ranges::all_of(members, has_header))) out += "\n[" + header + "]\n";
  for (const Setting& member : members) {
    if (!has_header(member)) out += key_text(member.key()) + " = " + inline_text(member) + "\n";
  }
  for (const Setting& member : members) {
    if (has_header(member))
      write_table(member, (depth > 0 ? header + "." : "") + key_text(member.key()), depth + 1, out);
  }
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& name) {
  require_modest_extent(text, Syntax::toml, name);
  try {
    return convert(toml::parse(text), {name});
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}", name, error.source().begin.line),
                     fmt::format("bad TOML ({})", error.description()),
                     "Check that text is in quotes, that decimals follow a point, and that no key is given twice.");
  }
}

std::vector<std::string> parts_of_key(std::string_view key) {
  const auto parsed = try_parse(fmt::format("{} = 0", key));
  std::vector<std::string> parts;
  for (const toml::table* rest = parsed ? &*parsed : nullptr; rest != nullptr;
       rest = rest->cbegin()->second.as_table()) {
    if (rest->size() != 1) return {};
    parts.emplace_back(rest->cbegin()->first.str());
  }
  return parts;
}

void apply_override(Setting& scenario, std::string_view assignment, const std::string& option) {
  std::string_view value = assignment;
  const std::string_view key = take_until(value, "=");
  const std::vector<std::string> parts = parts_of_key(key);
  if (key.size() == assignment.size() || parts.empty()) {
    throw InputError(option, quote(assignment) + " is not KEY=VALUE",
                     "Write it like " + option + " backfill.policy=none.");
  }
  const Setting::Origin origin{option, true};
  Setting* table = &scenario;
  for (const std::string& name : std::span(parts).first(parts.size() - 1)) {
    Setting* member = table->find(name);
    table = member != nullptr ? member : &table->set(name, {Setting::Table{}, origin});
  }
  table->set(parts.back(), parse_value(trim(value), origin));
}

std::string key_text(const std::string& key) {
  constexpr std::string_view bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return !key.empty() && key.find_first_not_of(bare) == std::string::npos ? key : in_quotes(key);
}

std::string to_inline_toml(const Setting& value) { return inline_text(value); }

std::string to_toml(const Setting& scenario) {
  std::string text;
  write_table(scenario, "", 0, text);
  return text;
}

}  // namespace joulesim
