#include "studies/init/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "scenario/toml.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

using Table = Draft::Table;
using Entries = std::vector<const Draft::Entry*>;

// The sections of [sleep] are a list, and no table by name.
std::string header_of(const Table& table) {
  if (table.size() == 3 && table.front() == "sleep") return "[[sleep.policies]]  # " + printable(table.back());
  std::string header;
  for (const std::string& part : table) header += (header.empty() ? "[" : ".") + key_text(part);
  return header + "]";
}

std::vector<std::pair<Table, Entries>> tables_of(const Draft& draft) {
  std::vector<std::pair<Table, Entries>> tables;
  std::map<Table, std::size_t> places;
  for (const Draft::Entry& entry : draft.entries) {
    const auto [place, is_new] = places.try_emplace(entry.table, tables.size());
    if (is_new) tables.emplace_back(entry.table, Entries{});
    Entries& own = tables[place->second].second;
    own.insert(entry.key == "policy" ? own.begin() : own.end(), &entry);
  }
  const std::vector<std::string_view> order =
      split("workload hosts priority backfill schedule frequency sleep queues quotas", " ");
  std::ranges::stable_sort(tables, {}, [&](const auto& any) {
    const Table& table = any.first;
    const auto rank = draft.ranks.find(table);
    return std::tuple(table.empty() ? -1 : std::ranges::find(order, table.front()) - order.begin(), table.size() > 1,
                      rank != draft.ranks.end() ? rank->second : 0);
  });
  return tables;
}

void add_left_out(const Draft& draft, std::vector<std::string>& lines) {
  constexpr std::size_t width = 118;
  if (draft.left_out.empty()) return;
  lines.insert(lines.end(), {"", "# Not understood, or not simulated, and so left out:"});
  for (const auto& [file, items] : draft.left_out) {
    lines.push_back("#   " + file + ":");
    for (const std::string& item : items) {
      if (lines.back().size() + item.size() > width && !lines.back().ends_with(':')) lines.emplace_back("#    ");
      lines.back() += " " + item + (&item != &items.back() ? "," : "");
    }
  }
}

}  // namespace

std::vector<std::string> lines_of(const Draft& draft) {
  constexpr std::size_t remark_column = 44;
  std::vector<std::string> lines{
      "# Made by joulesim init. Each value is marked as read from a file, or as assumed.",
      "# To see how near it comes to what really happened: joulesim compare --recorded THIS_FILE"};
  bool has_watts_note = false;
  for (const auto& [table, entries] : tables_of(draft)) {
    lines.emplace_back();
    if (!table.empty() && table.front() == "hosts" && !std::exchange(has_watts_note, true)) {
      lines.emplace_back(
          "# No listing has watts, so they are assumed and kWh may be off severalfold. Give each pool its own, as in");
      lines.emplace_back("#   idle_watts = 100 and frequencies = [{ ghz = 2.4, busy_watts = 320 }]");
    }
    if (!table.empty()) lines.push_back(header_of(table));
    for (const Draft::Entry* entry : entries) {
      lines.push_back(fmt::format("{:<{}}  # {}", key_text(entry->key) + " = " + to_inline_toml(entry->value),
                                  remark_column, printable(entry->remark)));
    }
  }
  add_left_out(draft, lines);
  return lines;
}

}  // namespace joulesim
