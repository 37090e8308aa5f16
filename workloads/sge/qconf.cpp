// The output of Grid Engine's qconf -ssconf, -sconf, -sq, -sp, -se and -shgrp. One file may hold several objects.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/parse.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

using Fact = ListedHost::Fact;

struct Attribute {
  std::string value;
  SiteLine line;
};

struct Object {
  std::string kind;  // Its first key.
  std::string name;
  SiteLine line;
  std::map<std::string, Attribute, std::less<>> attributes;

  // What is never taken is left out.
  std::optional<Attribute> take(std::string_view key) {
    const auto found = attributes.find(key);
    return found != attributes.end() ? std::optional(attributes.extract(found).mapped()) : std::nullopt;
  }
};

bool is_unset(std::string_view value) {
  const std::string word = to_lower(value);
  return word == "none" || word == "infinity" || word == "undefined" || word == "false" ||
         parse_duration(value) == Duration{};
}

void read_scheduler(Object& object, Draft& draft) {
  draft.read({"priority"}, "policy", text_setting("sge"), object.line);
  for (const std::string_view key : split("halftime usage_weight_list halflife_decay_list compensation_factor "
                                          "weight_tickets_share weight_tickets_functional weight_user "
                                          "weight_project weight_department weight_job share_functional_shares "
                                          "max_functional_jobs_to_schedule share_override_tickets "
                                          "policy_hierarchy max_pending_tasks_per_job weight_ticket weight_urgency "
                                          "weight_priority weight_waiting_time weight_deadline",
                                          " ")) {
    if (const auto given = object.take(key)) draft.read({"priority"}, key, scalar(given->value), given->line);
  }
  draft.assume({"priority"}, "sharetree_reserved_usage", scalar("false"), "as installed; qconf -sconf would tell");
  draft.read({"backfill"}, "policy", text_setting("sge"), object.line);
  for (const char* key : {"max_reservation", "default_duration"}) {
    if (const auto given = object.take(key)) draft.read({"backfill"}, key, scalar(given->value), given->line);
  }
  if (const auto given = object.take("schedule_interval"))
    draft.read({"schedule"}, "interval", text_setting(given->value), given->line);
  if (const auto given = object.take("maxujobs"); given && !is_unset(given->value))
    draft.read({"quotas", "maxujobs"}, "jobs", scalar(given->value), given->line);
}

void read_cluster(Object& object, Draft& draft) {
  const auto parameters = object.take("execd_params");
  std::vector<std::pair<std::string, Attribute>> found;
  if (parameters) {
    const bool is_reserved = std::ranges::any_of(split(parameters->value, " ,"), [](std::string_view item) {
      return to_lower(take_until(item, "=")) == "sharetree_reserved_usage" && parse_boolean(item).value_or(true);
    });
    found.push_back({"sharetree_reserved_usage", {is_reserved ? "true" : "false", parameters->line}});
  }
  for (const char* key : {"auto_user_fshare", "auto_user_oticket"}) {
    if (const auto given = object.take(key)) found.emplace_back(key, *given);
  }
  draft.after_pools.emplace_back([found, &draft] {
    for (const auto& [key, given] : found) {
      if (draft.has({"priority"}, "policy")) draft.read({"priority"}, key, scalar(given.value), given.line);
    }
  });
  object.attributes.clear();
  draft.leave_out(object.line, "the rest of the cluster's configuration");
}

// From "1,[big1=64],[@fat=32]". A host's own value beats a group's.
std::map<ListedHost*, std::int64_t> slots_by_host(const Attribute& given, std::string_view hosts,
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

// A host hands out as many as its largest queue has, unless it has a limit of its own.
void read_queue_slots(const Object& object, const Attribute& slots, const std::string& hosts, Draft& draft) {
  const std::string column = "slots of " + object.name;
  draft.before_pools.emplace_back([=, &draft] {
    const bool has_listing =
        std::ranges::any_of(draft.hosts.all, [](const ListedHost& host) { return host.count(Fact::cpus).has_value(); });
    for (const std::string& name : has_listing ? std::vector<std::string>{} : draft.hosts.names_in(hosts, slots.line)) {
      if (!name.starts_with('@') && name != "NONE" && draft.hosts.find(name) == nullptr)
        draft.hosts.at(name, slots.line);
    }
    if (const std::string group = unknown_group_in(slots.value, draft.hosts); !group.empty()) {
      draft.leave_out(slots.line, column);
      return draft.warnings.push_back(
          fmt::format("The {} are left out, since the hosts of {} are not known. Add the output of qconf -shgrp.",
                      printable(column), quote(group)));
    }
    for (const auto& [host, count] : slots_by_host(slots, hosts, draft.hosts)) {
      const bool has_own_limit =
          host->facts.contains(Fact::slots) && host->facts[Fact::slots].source.ends_with("complex_values");
      if (count > host->count(Fact::slots).value_or(0) && !has_own_limit)
        host->set(Fact::slots, count, slots.line, column);
    }
  });
  draft.after_pools.emplace_back([=, &draft, name = object.name] {
    std::int64_t own = 0;
    std::int64_t all = 0;
    for (const auto& [host, count] : slots_by_host(slots, hosts, draft.hosts)) {
      own += std::min(count, host->size());
      all += host->size();
    }
    if (own == all || own == 0 || !unknown_group_in(slots.value, draft.hosts).empty()) return;
    draft.read({"quotas", name}, "queues", text_setting(name), slots.line);
    draft.read({"quotas", name}, "cores", {own, {}}, slots.line, "summed over its hosts");
  });
}

void read_queue(Object& object, Draft& draft) {
  const Draft::Table table{"queues", object.name};
  const Attribute hosts = object.take("hostlist").value_or(Attribute{"all", object.line});
  // Of queues that would do, the first in the scenario is taken.
  const auto place = object.take("seq_no");
  std::string_view number = place ? std::string_view(place->value) : "0";
  draft.ranks[table] = parse_integer(take_until(number, ",")).value_or(0);
  draft.read_hosts(table, "hosts", hosts.value, hosts.line);
  draft.after_pools.emplace_back(
      [table, &draft] { draft.assume(table, "hosts", text_setting("all"), "no listing has its hosts"); });
  if (const auto slots = object.take("slots")) read_queue_slots(object, *slots, hosts.value, draft);
  for (const char* key : {"s_rt", "h_rt"}) {
    auto given = object.take(key);
    if (given && given->value.find('[') != std::string::npos)
      draft.leave_out(given->line, fmt::format("{} of single hosts", key));
    std::string_view usual = given ? std::string_view(given->value) : "NONE";
    if (usual = take_until(usual, ","); !is_unset(usual)) draft.read(table, "max_runtime", scalar(usual), given->line);
  }
  if (const auto given = object.take("projects"); given && !is_unset(given->value)) {
    const std::vector<std::string_view> names = split(given->value, " ,");
    draft.read(table, "projects", list_setting({names.begin(), names.end()}), given->line);
  }
}

void read_pe(Object& object, Draft& draft) {
  if (const auto rule = object.take("allocation_rule"))
    draft.read({"workload", "pe"}, object.name, scalar(rule->value), rule->line);
}

void read_exec_host(Object& object, Draft& draft) {
  const auto processors = object.take("processors");
  const auto values = object.take("complex_values");
  object.take("load_values");
  if (object.name == "global")
    return values && !is_unset(values->value) ? draft.leave_out(values->line, "the global complex_values") : void();
  draft.hosts.begin_listing();
  ListedHost& host = draft.hosts.at(object.name, object.line);
  if (processors) host.set_count(Fact::cpus, processors->value, processors->line, "processors");
  for (std::string_view item : split(values ? std::string_view(values->value) : "", " ,")) {
    const std::string_view name = take_until(item, "=");
    if (name == "slots" || sge::is_gpu_resource(name)) {
      host.set_count(name == "slots" ? Fact::slots : Fact::gpus, take_until(item, "("), object.line, "complex_values");
    } else if (!is_unset(name)) {
      draft.leave_out(object.line, fmt::format("complex_values {}", name));
    }
  }
}

void read_host_group(Object& object, Draft& draft) {
  if (const auto hosts = object.take("hostlist")) draft.hosts.groups[object.name] = hosts->value;
}

struct Kind {
  std::string_view first_key;
  std::string_view telling_key;  // The first keys of some also open records of qacct -j.
  void (*read)(Object&, Draft&);
};

constexpr auto kinds = std::to_array<Kind>({{"algorithm", "schedule_interval", read_scheduler},
                                            {"execd_spool_dir", "execd_spool_dir", read_cluster},
                                            {"qname", "hostlist", read_queue},
                                            {"pe_name", "pe_name", read_pe},
                                            {"hostname", "load_scaling", read_exec_host},
                                            {"group_name", "hostlist", read_host_group}});

void read_qconf(const SiteText& text, Draft& draft) {
  std::vector<Object> objects;
  for (const SiteLine& line : text.statements()) {
    std::string_view value = line.text;
    const std::string key = to_lower(take_until(value, " \t"));
    if (std::ranges::count(kinds, key, &Kind::first_key) > 0) {
      objects.push_back({key, std::string(trim(value)), line});
    } else {
      if (objects.empty()) objects.push_back({"algorithm", "", line});  // An extract.
      objects.back().attributes[key] = {std::string(trim(value)), line};
    }
  }
  for (Object& object : objects) {
    std::ranges::find(kinds, object.kind, &Kind::first_key)->read(object, draft);
    for (const auto& [key, attribute] : object.attributes) {
      if (!is_unset(attribute.value)) draft.leave_out(attribute.line, key);
    }
  }
}

bool opens_qconf(std::span<const std::string_view> words) {
  const std::string key = to_lower(words.front());
  return words.size() > 1 && words[1] != "=" &&
         (std::ranges::count(kinds, key, &Kind::telling_key) > 0 || key == "weight_tickets_share");
}

}  // namespace

const SiteFileKind qconf_kind{"the output of qconf", "--config", opens_qconf, read_qconf};

}  // namespace joulesim
