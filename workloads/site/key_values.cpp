#include "workloads/site/key_values.hpp"

#include <algorithm>

#include "text/assignments.hpp"
#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/site/draft.hpp"
#include "workloads/table/layout.hpp"

namespace joulesim {
namespace {

bool lists(std::string_view words, std::string_view key) {
  while (!words.empty()) {
    std::string_view word = take_until(words, " ");
    const bool any_end = word.ends_with('*');
    word.remove_suffix(any_end ? 1 : 0);
    const bool any_start = word.starts_with('*');
    word.remove_prefix(any_start ? 1 : 0);
    if (any_start && (any_end ? key.find(word) != std::string_view::npos : key.ends_with(word))) return true;
    if (any_end ? key.starts_with(word) : key == word) return true;
  }
  return false;
}

}  // namespace

bool is_off(std::string_view value) {
  const std::string word = to_lower(take_until(value, " "));
  return lists("none no n false off disabled unlimited infinite infinity undefined unknown */none -1", word) ||
         parse_duration(word) == Duration{};
}

const SettingCatalog::Entry* SettingCatalog::find(std::string_view key) const {
  const std::string lower = to_lower(key);
  const auto entry = std::ranges::find_if(entries, [&](const Entry& any) { return lists(any.keys, lower); });
  return entry != entries.end() ? &*entry : nullptr;
}

void SettingCatalog::leave_out(const KeyValue& setting, Draft& draft) const {
  const Entry* entry = find(setting.key);
  if ((entry == nullptr && lists(harmless, to_lower(setting.key))) || is_off(setting.value)) return;
  if (entry == nullptr) return draft.leave_out(setting.line, setting.key, "joulesim does not know what that changes.");
  std::string_view value = setting.value;
  if (!lists(entry->neutral, to_lower(take_until(value, " "))))
    draft.leave_out(setting.line, setting.key, entry->effect);
}

void KeyValues::set(KeyValue setting) {
  if (line_.file.empty()) line_ = setting.line;
  std::string key = column_key(setting.key);
  if (setting.value.empty() || lists("(null) N/A n/a - ()", setting.value)) {
    settings_.erase(key);
  } else {
    settings_[std::move(key)] = std::move(setting);
  }
}

void KeyValues::add_assignments(std::string_view text, const SiteLine& line, char separator) {
  std::vector<Assignment> found;
  split_assignments(text, separator, found);
  for (const auto& [key, value] : found) set(key, value, line);
}

void KeyValues::add_line(const SiteLine& line) {
  std::string_view value = trim(line.text);
  const std::string_view key = value.substr(0, value.find_first_of(" \t="));
  value = trim(value.substr(key.size()));
  set(key, trim(value.substr(value.starts_with('=') ? 1 : 0)), line);
}

void KeyValues::add_all(const KeyValues& later) {
  if (line_.file.empty()) line_ = later.line_;
  for (const auto& [key, setting] : later.settings_) settings_[key] = setting;
}

const KeyValue* KeyValues::find(std::string_view keys) const {
  while (!keys.empty()) {
    if (const auto found = settings_.find(take_until(keys, " ")); found != settings_.end()) return &found->second;
  }
  return nullptr;
}

std::string KeyValues::operator[](std::string_view keys) const {
  const KeyValue* found = find(keys);
  return found != nullptr ? found->value : "";
}

std::optional<KeyValue> KeyValues::take(std::string_view keys) {
  std::optional<KeyValue> first;
  while (!keys.empty()) {
    const auto found = settings_.find(take_until(keys, " "));
    if (found == settings_.end()) continue;
    if (!first) first = std::move(found->second);
    settings_.erase(found);
  }
  return first;
}

void KeyValues::leave_out_the_rest(const SettingCatalog& catalog, Draft& draft) const {
  for (const auto& [key, setting] : settings_) catalog.leave_out(setting, draft);
}

std::vector<ListingRow> rows_of_listing(std::span<const SiteLine> lines,
                                        const std::function<bool(std::string_view, std::string_view)>& is_header) {
  std::vector<ListingRow> rows;
  std::optional<TableLayout> layout;
  std::vector<std::string_view> cells;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const SiteLine& line = lines[at];
    const std::string_view below = at + 1 < lines.size() ? std::string_view(lines[at + 1].text) : "";
    if (is_header(line.text, below)) {
      layout.emplace(line.text, below);
      continue;
    }
    if (!layout || line.text.starts_with('#') ||
        line.text.find_first_not_of("- \t" + layout->delimiter()) == std::string::npos)
      continue;
    layout->split(line.text, cells);
    const std::vector<std::string>& names = layout->names();
    while (cells.size() > names.size() && trim(cells.back()).empty()) cells.pop_back();
    if (cells.size() != names.size())
      throw InputError(line.place(), "does not fit the columns of its header: " + quote(line.text),
                       "Save the listing again, or remove the line.");
    ListingRow& row = rows.emplace_back();
    for (std::size_t column = 0; column < names.size(); ++column) {
      row.cells.set(names[column], trim(cells[column]), line);
      if (to_lower(names[column]) == "account")
        row.account_indent = std::min(cells[column].find_first_not_of(' '), cells[column].size());
    }
  }
  return rows;
}

}  // namespace joulesim
