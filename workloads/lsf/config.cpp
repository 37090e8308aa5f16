// LSF's lsb.queues, lsb.users, lsb.hosts, lsb.resources, lsb.params and lsb.threshold.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "text/parse.hpp"
#include "workloads/lsf/bsub.hpp"
#include "workloads/lsf/sections.hpp"
#include "workloads/lsf/threshold_file.hpp"
#include "workloads/lsf/user_shares.hpp"

namespace joulesim::lsf {
namespace {

using Fact = ListedHost::Fact;
using Field = Item::Field;
using Table = Draft::Table;

void read_factors(Item& item, const Table& table, Draft& draft) {
  for (const char* key : {"CPU_TIME_FACTOR", "RUN_TIME_FACTOR", "RUN_JOB_FACTOR", "COMMITTED_RUN_TIME_FACTOR",
                          "GPU_RUN_TIME_FACTOR", "HIST_HOURS", "ENABLE_HIST_RUN_TIME", "RUN_TIME_DECAY"}) {
    const Field* field = item.take(key);
    if (field == nullptr) continue;
    const auto flag = parse_number(field->value) ? std::nullopt : parse_boolean(field->value);
    draft.after_pools.emplace_back([=, &draft, own = *field] {
      if (draft.has({"priority"}, "policy"))
        draft.read(table, to_lower(key), flag ? Setting(*flag, {}) : scalar(own.value), own.line);
    });
  }
}

void read_shares(const Field& field, Table table, Draft& draft) {
  draft.read({"priority"}, "policy", text_setting("lsf"), field.line);
  table.emplace_back("shares");
  draft.after_pools.emplace_back([=, &draft] {
    const Setting tree =
        share_tree_of(to_lower(field.value) == "equal" ? "[default, 1]" : field.value, field.line, draft);
    for (const Setting& node : tree.members()) draft.read(table, node.key(), node, field.line);
  });
}

void read_users(const Field& field, const Table& table, Draft& draft) {
  draft.after_pools.emplace_back([=, &draft] {
    std::vector<std::string> users = users_in(field.value, field.line, draft);
    const bool is_external = std::ranges::count(users, "!") > 0;  // A program tells LSF the members.
    if (is_external) users.clear();
    if (!users.empty()) draft.read(table, "users", list_setting(users), field.line);
    if (!users.empty() || field.value == "all") return;
    draft.leave_out(field.line, field.key + " = " + field.value);
    // Otherwise the quota would hold for everyone.
    if (table.front() == "quotas" && is_external)
      draft.read(table, "users", text_setting(field.value), field.line, "an external group: list its members here");
  });
}

void read_queue_limits(Item& item, const std::string& name, Draft& draft) {
  const Table table{"queues", name};
  if (const Field* field = item.take("RUNLIMIT")) {  // A default may stand before it, and a host behind it.
    std::string_view most = split(field->value, " \t").back();
    const auto limit = parse_run_limit(take_until(most, "/"));
    draft.read(table, "max_runtime",
               limit ? text_setting(fmt::format("{}m", to_seconds(*limit) / 60)) : text_setting(field->value),
               field->line);
  }
  for (const char* key : {"PROCLIMIT", "TASKLIMIT"}) {
    const Field* field = item.take(key);
    if (field == nullptr) continue;
    const std::vector<std::string_view> sizes = split(field->value, " \t");
    if (sizes.size() > 1) draft.read(table, "min_cores", scalar(sizes.front()), field->line);
    draft.read(table, "max_cores", scalar(sizes.back()), field->line);
  }
  for (const auto& [key, per] : {std::pair{"UJOB_LIMIT", "user"}, {"QJOB_LIMIT", "queue"}}) {
    const Field* field = item.take(key);
    if (field == nullptr) continue;
    const Table quota{"quotas", fmt::format("{}_{}", name, per)};
    draft.read(quota, "queues", text_setting(name), field->line);
    draft.read(quota, "per", text_setting(per), field->line);
    draft.read(quota, "cores", scalar(field->value), field->line);
  }
}

void read_preemption(const Field& field, const Table& table, Draft& draft) {
  if (field.value.find("PREEMPTABLE") != std::string::npos) draft.leave_out(field.line, "PREEMPTABLE");
  const std::size_t at = field.value.find("PREEMPTIVE");
  if (at == std::string::npos) return;
  std::string_view list = std::string_view(field.value).substr(at + 10);
  std::vector<std::string> queues;
  for (std::string_view queue : split(trim(list).starts_with('[') ? take_until(list, "]") : "", " ["))
    queues.emplace_back(take_until(queue, "+"));
  draft.read(table, "preempts", queues.empty() ? text_setting("*") : list_setting(queues), field.line);
}

void read_queue(Item& item, Draft& draft) {
  const Field* name = item.take("QUEUE_NAME");
  if (name == nullptr) return;
  const Table table{"queues", name->value};
  if (const Field* field = item.take("PRIORITY")) draft.read(table, "priority", scalar(field->value), field->line);
  draft.assume(table, "priority", scalar("1"), "LSF's default");
  if (const Field* field = item.take("HOSTS")) draft.read_hosts(table, "hosts", field->value, field->line);
  if (const Field* field = item.take("USERS")) read_users(*field, table, draft);
  read_queue_limits(item, name->value, draft);
  if (const Field* field = item.take("FAIRSHARE")) {
    read_shares(*field, {"priority", "queues", name->value}, draft);
    read_factors(item, {"priority", "queues", name->value}, draft);
  }
  if (const Field* field = item.take("CPU_FREQUENCY")) {
    const auto frequency = parse_frequency(field->value);
    draft.read({"frequency"}, "policy", text_setting("requested"), field->line);
    draft.read({"frequency", "queue_ghz"}, name->value,
               frequency ? Setting(to_ghz(*frequency), {}) : text_setting(field->value), field->line);
  }
  if (const Field* field = item.take("PREEMPTION")) read_preemption(*field, table, draft);
  if (const Field* field = item.take("BACKFILL"); field != nullptr && parse_boolean(field->value) == true)
    draft.read({"backfill"}, "policy", text_setting("easy"), field->line, "here it holds for all queues");
  draft.assume({"backfill"}, "policy", text_setting("greedy"), "LSF starts whatever fits, unless a queue has BACKFILL");
}

void read_user_group(Item& item, Draft& draft) {
  const Field* name = item.take("GROUP_NAME");
  const Field* members = item.take("GROUP_MEMBER");
  if (name == nullptr || members == nullptr) return;
  Draft::UserGroup& group = draft.user_groups[name->value];
  for (const std::string_view member : split(members->value, " \t")) group.members.emplace_back(member);
  if (const Field* shares = item.take("USER_SHARES")) group.shares = shares->value;
}

// `default` is for those who have no row, by their name or as one of a group's members each.
void except_from_default(const Field& name, Draft& draft) {
  draft.after_pools.emplace_back([=, &draft] {
    const Table quota{"quotas", "user_default"};
    if (!draft.has(quota, "cores") || draft.user_groups.contains(name.value)) return;
    const Draft::Entry* known = draft.find(quota, "users");
    Setting exceptions = known != nullptr ? known->value : list_setting({});
    for (const std::string& user : users_in(name.value, name.line, draft)) {
      if (user != "!") exceptions.append(text_setting("!" + user));
    }
    if (!exceptions.items().empty()) draft.read(quota, "users", exceptions, name.line);
  });
}

void read_user(Item& item, Draft& draft) {
  const Field* name = item.take("USER_NAME");
  const Field* slots = item.take("MAX_JOBS");
  if (name == nullptr) return;
  const bool is_default = name->value == "default";
  if (!is_default) except_from_default(*name, draft);
  if (slots == nullptr) return;
  const Table quota{"quotas", "user_" + name->value};
  draft.read(quota, "cores", scalar(slots->value), slots->line);
  draft.read(quota, "per", text_setting(is_default || name->value.ends_with('@') ? "user" : "all"), name->line);
  if (!is_default) read_users(*name, quota, draft);
}

void read_host(Item& item, Draft& draft) {
  const Field* name = item.take("HOST_NAME");
  if (name == nullptr) return;
  for (const auto& [key, fact] :
       {std::pair{"MXJ", Fact::slots}, {"JL/U", Fact::slots_per_user}, {"DISPATCH_WINDOW", Fact::dispatch_window}}) {
    const Field* field = item.take(key);
    if (field == nullptr || field->value == "!") continue;  // As many as it has processors.
    // A listing shows what came of it, and so goes first. The default goes last.
    const bool is_default = name->value == "default";
    auto& steps = draft.before_pools;
    steps.emplace(is_default ? steps.end() : steps.begin(), [=, &draft, list = name->value, own = *field] {
      for (ListedHost* host : draft.hosts.select(is_default ? "all" : list, own.line)) {
        if (host->facts.contains(fact) && (fact != Fact::slots || host->count(fact) >= 0)) continue;
        fact == Fact::dispatch_window ? host->set(fact, own.value, own.line, own.key)
                                      : host->set_count(fact, own.value, own.line, own.key);
      }
    });
  }
}

void read_host_group(Item& item, Draft& draft) {
  const Field* name = item.take("GROUP_NAME");
  const Field* members = item.take("GROUP_MEMBER");
  if (name != nullptr && members != nullptr) draft.hosts.groups[name->value] = members->value;
}

void read_partition(Item& item, Draft& draft) {
  item.take("HPART_NAME");
  if (const Field* shares = item.take("USER_SHARES")) read_shares(*shares, {"priority"}, draft);
}

void read_limit(Item& item, Draft& draft) {
  if (item.fields.empty()) return;
  const SiteLine& line = item.fields.front().line;
  const Field* name = item.take("NAME");
  const Table quota{"quotas", name != nullptr ? name->value : fmt::format("limit_{}", line.number)};
  const Field* slots = item.take("SLOTS");
  const Field* jobs = item.take("JOBS");
  const auto is_partial = [](const Field& field) {
    return field.value.find('~') != std::string::npos || field.value.ends_with('%');
  };
  const Field* hosts = item.take("HOSTS");
  if ((slots == nullptr && jobs == nullptr) || item.take("PER_HOST") != nullptr ||
      (hosts != nullptr && hosts->value != "all") || item.take("APPS") != nullptr || item.take("PER_APP") != nullptr ||
      std::ranges::any_of(item.fields, is_partial)) {
    return draft.leave_out(line, "the limit " + quota.back());
  }
  if (slots != nullptr) draft.read(quota, "cores", scalar(slots->value), slots->line);
  if (jobs != nullptr) draft.read(quota, "jobs", scalar(jobs->value), jobs->line);
  std::vector<std::string> per;
  for (const std::string kind : {"USER", "QUEUE", "PROJECT"}) {
    const Field* each = item.take("PER_" + kind);
    const Field* together = item.take(kind + "S");
    const Field* field = each != nullptr ? each : together;
    if (each != nullptr) per.push_back(to_lower(kind));
    if (field == nullptr || field->value == "all") continue;
    const std::vector<std::string_view> names = split(field->value, " \t");
    if (kind == "USER") read_users(*field, quota, draft);
    if (kind != "USER")
      draft.read(quota, to_lower(kind) + "s", list_setting({names.begin(), names.end()}), field->line);
  }
  draft.read(quota, "per", per.empty() ? text_setting("all") : list_setting(per), line);
}

void read_power_policy(Item& item, Draft& draft) {
  const Field* name = item.take("NAME");
  if (name == nullptr) return;
  const Table table{"sleep", "policies", name->value};
  draft.read({"sleep"}, "policy", text_setting("lsf"), name->line);
  const Field* hosts = item.take("HOSTS");
  draft.read_hosts(table, "hosts", hosts != nullptr ? hosts->value : "all", (hosts != nullptr ? hosts : name)->line);
  for (const char* key : {"TIME_WINDOW", "MIN_IDLE_TIME", "CYCLE_TIME"}) {
    if (const Field* field = item.take(key)) draft.read(table, to_lower(key), scalar(field->value), field->line);
  }
}

void read_parameters(Item& item, Draft& draft) {
  read_factors(item, {"priority"}, draft);
  const Field* field = item.take("JOB_SCHEDULING_INTERVAL");
  if (field == nullptr) return;
  parse_number(field->value) >= 1 ? draft.read({"schedule"}, "interval", scalar(field->value), field->line)
                                  : draft.leave_out(field->line, field->key + " = " + field->value);
}

const std::map<std::string_view, void (*)(Item&, Draft&)> section_readers{
    {"queue", read_queue}, {"usergroup", read_user_group},     {"user", read_user},
    {"host", read_host},   {"hostgroup", read_host_group},     {"hostpartition", read_partition},
    {"limit", read_limit}, {"powerpolicy", read_power_policy}, {"parameters", read_parameters}};

std::string section_opened_by(std::span<const std::string_view> words) {
  const bool is_alone = words.size() == 2 || (words.size() > 2 && words[2].starts_with('#'));
  return is_alone && to_lower(words[0]) == "begin" ? to_lower(words[1]) : "";
}

bool opens_config(std::span<const std::string_view> words) {
  return section_readers.contains(section_opened_by(words));
}

void read_config(const SiteText& text, Draft& draft) {
  for (Item& item : items_in(text)) {
    const auto section = section_readers.find(item.section);
    if (section != section_readers.end()) section->second(item, draft);
    item.leave_out_the_rest(draft);
  }
}

void read_thresholds(const SiteText& text, Draft& draft) {
  const SiteLine line = text.statements().front();
  draft.assume({"frequency"}, "policy", text_setting("requested"), "LSF manages only the jobs that ask for it");
  const Setting values = thresholds_in(text);
  for (const Setting& value : values.members()) draft.read({"frequency"}, value.key(), value, line);
}

}  // namespace
}  // namespace joulesim::lsf

namespace joulesim {

const SiteFileKind lsf_config_kind{"a configuration file of LSF", "--config", lsf::opens_config, lsf::read_config};
const SiteFileKind lsb_threshold_kind{
    "LSF's lsb.threshold", "--config",
    [](std::span<const std::string_view> words) { return lsf::section_opened_by(words).starts_with("min_"); },
    lsf::read_thresholds};

}  // namespace joulesim
