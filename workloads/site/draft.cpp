#include "workloads/site/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "text/host_list.hpp"
#include "text/parse.hpp"

namespace joulesim {

Setting scalar(std::string_view text) {
  if (const auto whole = parse_integer(text)) return {*whole, {}};
  if (const auto number = parse_number(text)) return {*number, {}};
  const std::string word = to_lower(text);
  return word == "true" || word == "false" ? Setting(word == "true", {}) : text_setting(text);
}

Setting text_setting(std::string_view text) { return {std::string(text), {}}; }

Setting list_setting(const std::vector<std::string>& texts) {
  Setting list(Setting::List{}, {});
  for (const std::string& text : texts) list.append(text_setting(text));
  return list;
}

void Draft::put(Entry entry) {
  const auto [place, is_new] = places_.try_emplace({entry.table, entry.key}, entries.size());
  (is_new ? entries.emplace_back() : entries[place->second]) = std::move(entry);
}

const Draft::Entry* Draft::find(const Table& table, std::string_view key) const {
  const auto place = places_.find({table, std::string(key)});
  return place != places_.end() ? &entries[place->second] : nullptr;
}

void Draft::read(const Table& table, std::string_view key, Setting value, const SiteLine& from, std::string_view note) {
  put({table, std::string(key), std::move(value),
       fmt::format("read: {}{}{}", from.place(), note.empty() ? "" : "; ", note)});
}

void Draft::assume(const Table& table, std::string_view key, Setting value, std::string_view why) {
  if (!has(table, key)) put({table, std::string(key), std::move(value), fmt::format("assumed: {}", why)});
}

void Draft::read_hosts(const Table& table, std::string_view key, std::string_view list, const SiteLine& from) {
  after_pools.emplace_back([=, this, key = std::string(key), list = std::string(list)] {
    const std::vector<ListedHost*> selected = hosts.select(list, from);
    const std::set<const ListedHost*> chosen(selected.begin(), selected.end());
    std::vector<std::string> items;
    std::size_t whole_pools = 0;
    for (const auto& [name, members] : pools) {
      std::vector<std::string> names;
      for (const ListedHost* host : members) {
        if (chosen.contains(host)) names.push_back(host->name);
      }
      whole_pools += names.size() == members.size() ? 1U : 0U;
      if (names.size() == members.size()) names = {name};
      if (const auto folded = fold_host_list(names); folded && !names.empty()) names = {*folded};
      items.insert(items.end(), names.begin(), names.end());
    }
    if (items.empty() && to_lower(list) != "all")
      return leave_out(from, fmt::format("hosts {}, which no listing has", list));
    read(table, key, whole_pools == pools.size() ? text_setting("all") : list_setting(items), from);
  });
}

void Draft::leave_out(const SiteLine& from, std::string_view what) {
  auto file = std::ranges::find(left_out, from.file, &decltype(left_out)::value_type::first);
  if (file == left_out.end()) file = left_out.insert(file, {from.file, {}});
  if (std::ranges::count(file->second, printable(what)) == 0) file->second.push_back(printable(what));
}

}  // namespace joulesim
