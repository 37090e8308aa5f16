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

Setting duration_setting(Duration length) {
  const bool is_whole = length % std::chrono::minutes{1} == Duration{};
  return text_setting(is_whole ? fmt::format("{}m", length / std::chrono::minutes{1})
                               : fmt::format("{}s", to_seconds(length)));
}

Setting size_setting(Bytes size) {
  const std::int64_t megabytes = (size.value + mebibyte.value - 1) / mebibyte.value;
  return text_setting(megabytes % 1024 == 0 ? fmt::format("{}G", megabytes / 1024) : fmt::format("{}M", megabytes));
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

void Draft::erase(const Table& table, std::string_view key) {
  if (const auto place = places_.extract({table, std::string(key)})) entries[place.mapped()].key.clear();
}

std::string Draft::text(const Table& table, std::string_view key) const {
  const Entry* entry = find(table, key);
  return entry != nullptr && !entry->value.is<Setting::List>() && !entry->value.is<Setting::Table>()
             ? entry->value.as_text()
             : "";
}

std::vector<Draft::Entry> Draft::entries_of(const Table& table) const {
  std::vector<Entry> found;
  for (auto place = places_.lower_bound({table, ""}); place != places_.end() && place->first.first == table; ++place)
    found.push_back(entries[place->second]);
  return found;
}

Draft::Table Draft::new_table(const std::string& parent, const std::string& stem) {
  for (std::int64_t& count = tables_given_[{parent, stem}];;) {
    ++count;
    Table table{parent, count == 1 ? stem : fmt::format("{}_{}", stem, count)};
    if (entries_of(table).empty()) return table;
  }
}

void Draft::read_hosts(const Table& table, std::string_view key, std::string_view list, const SiteLine& from) {
  after_pools.emplace_back([=, this, key = std::string(key), list = std::string(list)] {
    if (auto value = to_lower(list) == "all" ? text_setting("all") : hosts_setting(choose(list, from)))
      return read(table, key, std::move(*value), from);
    leave_out(from, fmt::format("the hosts {} of {}", quote(list), table.back()),
              "No listing has them, so all hosts stand in.");
  });
}

Draft::HostChoice Draft::choose(std::string_view list, const SiteLine& from) {
  HostChoice chosen;
  for (const ListedHost* host : hosts.select(list, from)) {
    if (host->size() > 0) chosen.insert(host);
  }
  return chosen;
}

std::optional<Setting> Draft::hosts_setting(const HostChoice& chosen) const {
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
  if (items.empty()) return std::nullopt;
  return whole_pools == pools.size() ? text_setting("all") : list_setting(items);
}

void Draft::close_hosts(const HostChoice& chosen, Time from, Time to, const std::string& comment,
                        const SiteLine& line) {
  to = std::min(to, last_end);
  if (to <= std::max(from, first_submit)) return;
  const auto names = hosts_setting(chosen);
  if (!names)
    return pools.empty() ? leave_out(line, "downtime", "It closes hosts, which needs a listing of them.") : void();
  const Table table = new_table("events", "close");
  read(table, "at", text_setting(zone.iso(from)), line);
  read(table, "until", text_setting(zone.iso(to)), line);
  read(table, "action", text_setting("close"), line);
  read(table, "hosts", *names, line);
  if (!comment.empty()) read(table, "comment", text_setting(comment), line);
}

void Draft::leave_out(const SiteLine& from, std::string_view what, std::string_view effect) {
  constexpr std::size_t most_kept = 10'000;
  if (seen_left_out_.size() == most_kept ||
      !seen_left_out_.emplace(to_lower(what), effect.empty() ? from.file : std::string(effect)).second)
    return;
  auto group = std::ranges::find_if(
      left_out, [&](const LeftOut& any) { return any.from.file == from.file && any.effect == effect; });
  if (group == left_out.end()) group = left_out.insert(group, {from.without_text(), std::string(effect)});
  group->from.number = std::min(group->from.number, from.number);
  group->names.push_back(printable(what.substr(0, 200)));
}

void Draft::run(Steps& steps) {
  for (; !steps.empty(); steps.pop_front()) steps.front()();
}

void Draft::set_trace(const Trace& read, const TimeZone& of_site) {
  trace = &read;
  zone = of_site;
  const Workload& workload = read.workload;
  first_submit = last_end = workload.jobs.all.front().submit;
  for (const JobId job : workload.jobs.all.ids())
    last_end =
        std::max(last_end, workload.recorded[job].start_or(workload.jobs[job].submit) + workload.recorded[job].runtime);
}

std::set<std::string_view> Draft::names_in_trace(Name Owner::* field) const {
  std::set<std::string_view> names;
  const JobList& jobs = trace->workload.jobs;
  for (const Owner& owner : jobs.owners) names.insert(jobs.names[owner.*field]);
  names.erase("");
  return names;
}

}  // namespace joulesim
