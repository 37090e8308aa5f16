// Grid Engine's queues and parallel environments.
#include <fmt/core.h>

#include <algorithm>

#include "text/parse.hpp"
#include "workloads/sge/cell.hpp"

namespace joulesim::sge {
namespace {

// From "1,[big1=64],[@fat=32]". A host's own value beats a group's.
std::map<ListedHost*, std::int64_t> slots_by_host(const KeyValue& given, std::string_view hosts,
                                                  HostInventory& inventory) {
  std::string_view slots = given.value;
  std::map<ListedHost*, std::int64_t> by_host;
  const std::int64_t usual = parse_integer(trim(take_until(slots, ",["))).value_or(0);
  for (ListedHost* host : inventory.select(hosts, given.line)) by_host[host] = usual;
  for (const bool of_groups : {true, false}) {
    for (std::string_view item : split(slots, "[], ")) {
      const std::string_view name = take_until(item, "=");
      for (ListedHost* host :
           name.starts_with('@') == of_groups ? inventory.select(name, given.line) : std::vector<ListedHost*>{}) {
        if (by_host.contains(host)) by_host[host] = parse_integer(item).value_or(usual);
      }
    }
  }
  return by_host;
}

// The first of the groups that `slots` has values for whose hosts are not known. Empty if there is none.
std::string unknown_group_in(std::string_view slots, const HostInventory& inventory) {
  for (std::string_view item : split(slots, "[], ")) {
    const std::string_view name = take_until(item, "=");
    if (name.starts_with('@') && name != "@allhosts" && !inventory.groups.contains(name)) return std::string(name);
  }
  return "";
}

std::string hosts_of(const KeyValues& queue) { return queue.find("hostlist") != nullptr ? queue["hostlist"] : "all"; }

// The value for the whole queue, from "VALUE,[HOST=OTHER]". Nothing if it is not set.
std::optional<KeyValue> take_usual(KeyValues& queue, std::string_view key, Draft& draft) {
  auto given = queue.take(key);
  if (!given) return std::nullopt;
  if (const std::size_t bracket = given->value.find('['); bracket != std::string::npos) {
    draft.leave_out(given->line, fmt::format("{} of single hosts", key),
                    "The value for the whole queue holds on all its hosts.");
    given->value = trim(std::string_view(given->value).substr(0, given->value.rfind(',', bracket)));
  }
  return is_off(given->value) || given->value.starts_with('[') ? std::nullopt : given;
}

// The items of "a b" and, with a "!", those of the opposite list.
std::vector<std::string> admitted(const std::optional<KeyValue>& allowed, const std::optional<KeyValue>& denied,
                                  std::string_view prefix) {
  std::vector<std::string> patterns;
  for (const std::string_view name : split(allowed ? std::string_view(allowed->value) : "", " ,"))
    patterns.push_back(fmt::format("{}{}", prefix, name));
  for (const std::string_view name : split(denied ? std::string_view(denied->value) : "", " ,"))
    patterns.push_back(fmt::format("!{}{}", prefix, name));
  return patterns;
}

// A job without -q may run in any queue that admits it, so these lists shape the schedule.
void write_admission(KeyValues& queue, const Draft::Table& table, const Cell& cell, Draft& draft) {
  const SiteLine& line = queue.line();
  if (const auto projects = admitted(take_usual(queue, "projects", draft), take_usual(queue, "xprojects", draft), "");
      !projects.empty())
    draft.read(table, "projects", list_setting(projects), line);
  const auto lists = admitted(take_usual(queue, "user_lists", draft), take_usual(queue, "xuser_lists", draft), "@");
  const auto users = cell.users_in(lists, draft);
  if (!users)
    draft.leave_out(line, "user_lists and xuser_lists",
                    "Only some users may use the queue. Add the output of qconf -su for each list.");
  if (users && !lists.empty()) draft.read(table, "users", list_setting(*users), line);
  const bool lists_pes = queue.find("pe_list") != nullptr && queue["pe_list"].find('[') == std::string::npos;
  std::vector<std::string> pes = admitted(take_usual(queue, "pe_list", draft), {}, "");
  const std::string types = to_lower(queue.take_text("qtype"));
  if (types != "none") pes.emplace_back();  // Serial jobs have none.
  const auto admits = [&](std::string_view pe) { return std::ranges::count(pes, pe) > 0; };
  if (lists_pes && (!admits("") || !std::ranges::all_of(draft.names_in_trace(&Owner::pe), admits)))
    draft.read(table, "pes", list_setting(pes), line);
}

// Fewer slots than its hosts have become a quota over them all.
void write_slot_quota(const KeyValues& queue, Draft& draft) {
  const KeyValue* slots = queue.find("slots");
  if (slots == nullptr || !unknown_group_in(slots->value, draft.hosts).empty()) return;
  std::int64_t own = 0;
  std::int64_t all = 0;
  for (const auto& [host, count] : slots_by_host(*slots, hosts_of(queue), draft.hosts)) {
    own += std::clamp<std::int64_t>(count, 0, host->size());
    all += host->size();
  }
  if (own == all || own == 0) return;
  const std::string name = queue["qname"];
  draft.read({"quotas", name}, "queues", text_setting(name), slots->line);
  draft.read({"quotas", name}, "cores", {own, {}}, slots->line, "summed over its hosts");
}

void write_queue(KeyValues queue, const Cell& cell, Draft& draft) {
  const Draft::Table table{"queues", queue["qname"]};
  write_slot_quota(queue, draft);
  // Of queues that would do, the first in the scenario is taken.
  const std::string place = queue.take_text("seq_no");
  draft.ranks[table] = parse_integer(std::string_view(place).substr(0, place.find(','))).value_or(0);
  draft.read_hosts(table, "hosts", hosts_of(queue), queue.find("hostlist qname")->line);
  draft.after_pools.emplace_back(
      [table, &draft] { draft.assume(table, "hosts", text_setting("all"), "no listing has its hosts"); });
  for (const char* key : {"s_rt", "h_rt"}) {
    if (const auto given = take_usual(queue, key, draft))
      draft.read(table, "max_runtime", scalar(given->value), given->line);
  }
  write_admission(queue, table, cell, draft);
  queue.take("qname hostlist slots priority");  // That priority is the nice value of its jobs.
  queue.leave_out_the_rest(catalog, draft);
}

void write_pe_quota(const KeyValues& pe, Draft& draft) {
  std::int64_t all = 0;
  for (const ListedHost& host : draft.hosts.all) all += host.size();
  const auto slots = parse_integer(pe["slots"]);
  if (!slots || *slots >= all || !draft.names_in_trace(&Owner::pe).contains(pe["pe_name"])) return;
  const Draft::Table quota{"quotas", "pe_" + pe["pe_name"]};
  draft.read(quota, "pes", text_setting(pe["pe_name"]), pe.line());
  draft.read(quota, "cores", {*slots, {}}, pe.find("slots")->line);
}

}  // namespace

// A host hands out as many as its largest queue has, unless it has a limit of its own.
void write_queue_slots(const Cell& cell, Draft& draft) {
  using Fact = ListedHost::Fact;
  const bool has_listing =
      std::ranges::any_of(draft.hosts.all, [](const ListedHost& host) { return host.count(Fact::cpus).has_value(); });
  for (const KeyValues& queue : cell.queues) {
    const KeyValue* slots = queue.find("slots");
    if (slots == nullptr) continue;
    const std::string column = "slots of " + queue["qname"];
    for (const std::string& name :
         has_listing ? std::vector<std::string>{} : draft.hosts.names_in(hosts_of(queue), slots->line)) {
      if (!name.starts_with('@') && name != "NONE" && name != "all" && draft.hosts.find(name) == nullptr)
        draft.hosts.at(name, slots->line);
    }
    if (const std::string group = unknown_group_in(slots->value, draft.hosts); !group.empty()) {
      draft.leave_out(slots->line, "the " + column,
                      fmt::format("The hosts of {} are not known. Add the output of qconf -shgrp.", quote(group)));
      continue;
    }
    for (const auto& [host, count] : slots_by_host(*slots, hosts_of(queue), draft.hosts)) {
      const bool has_own_limit =
          host->facts.contains(Fact::slots) && host->facts[Fact::slots].source.ends_with("complex_values");
      if (count > host->count(Fact::slots).value_or(0) && !has_own_limit)
        host->set(Fact::slots, count, slots->line, column);
    }
  }
}

void write_queues(Cell& cell, Draft& draft) {
  for (const KeyValues& queue : cell.queues) write_queue(queue, cell, draft);
  for (const KeyValues& pe : cell.parallel_environments) write_pe_quota(pe, draft);
}

std::optional<std::vector<std::string>> Cell::users_in(const std::vector<std::string>& names,
                                                       const Draft& draft) const {
  const JobList& jobs = draft.trace->workload.jobs;
  std::set<std::string> users;
  for (std::string_view name : names) {
    const std::string sign = name.starts_with('!') ? "!" : "";
    name.remove_prefix(sign.size());
    const auto list = name.starts_with('@') ? user_lists.find(std::string(name.substr(1))) : user_lists.end();
    if (name.starts_with('@') && list == user_lists.end()) return std::nullopt;
    for (const std::string_view member : split(name.starts_with('@') ? std::string_view(list->second) : name, " ,")) {
      users.insert(sign + std::string(member));  // A group stays too, so that a list is never left empty.
      for (const Owner& owner :
           member.starts_with('@') ? std::span<const Owner>(jobs.owners) : std::span<const Owner>{}) {
        if (jobs.names[owner.group] == member.substr(1)) users.insert(sign + std::string(jobs.names[owner.user]));
      }
    }
  }
  return std::vector(users.begin(), users.end());
}

}  // namespace joulesim::sge
