#include "workloads/lsf/sections.hpp"

#include <algorithm>

#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim::lsf {
namespace {

// At blanks outside brackets. A cell loses its outer parentheses.
std::vector<std::string> cells_of(std::string_view row) {
  std::vector<std::string> cells;
  for (row = trim(row); !row.empty(); row = trim(row)) {
    std::size_t end = 0;
    for (int depth = 0; end < row.size() && (depth > 0 || !is_blank(row[end])); ++end)
      depth += (row[end] == '(' || row[end] == '[' ? 1 : 0) - (row[end] == ')' || row[end] == ']' ? 1 : 0);
    const bool is_wrapped = row.front() == '(' && row[end - 1] == ')';
    cells.emplace_back(is_wrapped ? trim(row.substr(1, end - 2)) : row.substr(0, end));
    row.remove_prefix(end);
  }
  return cells;
}

// A later line replaces an earlier one, at the times at which it applies.
void add_timed(const TimedLine& timed, Item& item) {
  KeyValues one;
  one.add_line(timed.line);
  if (one.all().empty()) return;
  const auto& [key, setting] = *one.all().begin();
  const WeekMinutes always = item.when != nullptr ? *item.when : ~WeekMinutes{};
  const WeekMinutes when = timed.when != nullptr ? *timed.when : always;
  const auto [entry, is_new] = item.timed.try_emplace(key);
  std::vector<Item::Variant>& variants = entry->second;
  if (is_new && item.fields.find(key) != nullptr) variants.push_back({*item.fields.find(key), always});
  for (Item::Variant& earlier : variants) earlier.when &= ~when;
  variants.push_back({setting, when});
  std::erase_if(variants, [](const Item::Variant& any) { return any.when.none(); });
  if (!variants.empty())
    item.fields.set(std::ranges::max(variants, {}, [](const Item::Variant& any) { return any.when.count(); }).setting);
}

void add_section(const TimedLine& begin, std::span<const TimedLine> lines, std::vector<Item>& items) {
  if (lines.empty()) return;
  const std::string name = to_lower(begin.line.words()[1]);
  if (lines.front().line.text.find('=') != std::string::npos) {
    Item& item = items.emplace_back(Item{.section = name, .when = begin.when});
    for (const TimedLine& timed : lines) {
      std::string_view text = timed.line.text;
      const std::string_view key = trim(take_until(text, "="));
      // A description may go on without a backslash.
      if (key.size() == trim(timed.line.text).size() || key.find_first_of(" \t") != std::string_view::npos) continue;
      timed.when == begin.when && !item.timed.contains(to_lower(key)) ? item.fields.add_line(timed.line)
                                                                      : add_timed(timed, item);
    }
    return;
  }
  const std::vector<std::string> header = cells_of(lines.front().line.text);
  for (const auto& [line, when] : lines.subspan(1)) {
    Item& item = items.emplace_back(Item{.section = name, .when = when});
    const std::vector<std::string> cells = cells_of(line.text);
    for (std::size_t at = 0; at < std::min(cells.size(), header.size()); ++at)
      item.fields.set(header[at], cells[at], line);
  }
}

}  // namespace

std::vector<Item::Variant> Item::take_variants(std::string_view key) {
  const auto only = fields.take(key);
  if (const auto varying = timed.find(key); varying != timed.end()) return std::move(timed.extract(varying).mapped());
  if (!only || (when != nullptr && when->none())) return {};
  return {{*only, when != nullptr ? *when : ~WeekMinutes{}}};
}

void Item::leave_out_the_rest(Draft& draft) const {
  for (const auto& [key, variants] : timed) {
    // What is still among the fields is not simulated at any time.
    if (variants.empty() || fields.find(key) != nullptr) continue;
    const KeyValue& setting = variants.front().setting;
    draft.leave_out(setting.line, "the time windows of " + setting.key,
                    "The value that holds longest is used at all times.");
  }
  fields.leave_out_the_rest(catalog, draft);
}

std::vector<Item> items_in(const SiteText& text) {
  const std::vector<TimedLine> lines = timed_statements(text);
  const auto opens_with = [](std::string_view word) {
    return [word](const TimedLine& any) {
      return any.line.words().size() == 2 && to_lower(any.line.words().front()) == word;
    };
  };
  std::vector<Item> items;
  for (auto first = lines.begin(); (first = std::find_if(first, lines.end(), opens_with("begin"))) != lines.end();) {
    const auto last = std::find_if(first, lines.end(), opens_with("end"));
    if (last == lines.end() || std::any_of(std::next(first), last, opens_with("begin")))
      throw InputError(first->line.place(), quote(first->line.text) + " is never closed", "Add its End line.");
    add_section(*first, {std::next(first), last}, items);
    first = last;
  }
  return items;
}

}  // namespace joulesim::lsf
