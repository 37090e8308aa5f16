// LSF's limits on users, in lsb.users, and on any consumers, in lsb.resources.
#include <fmt/core.h>

#include <algorithm>

#include "text/parse.hpp"
#include "workloads/lsf/sections.hpp"
#include "workloads/lsf/user_shares.hpp"

namespace joulesim::lsf {
namespace {

// A name is that of a Unix group if it ends in a slash, or if the trace has it only as a group.
class UserPatterns {
 public:
  explicit UserPatterns(const Draft& draft)
      : draft_(draft), groups_(draft.names_in_trace(&Owner::group)), users_(draft.names_in_trace(&Owner::user)) {}

  void add(const KeyValue& list) {
    for (std::string_view item : split(list.value, " \t(),")) {
      const std::string sign = item.starts_with('~') ? "!" : "";
      item.remove_prefix(sign.size());
      const std::string_view name = item.substr(0, item.find_first_of("@/"));
      const bool is_own_group = draft_.user_groups.contains(name);
      const std::vector<std::string> members =
          is_own_group ? users_in(name, list.line, draft_) : std::vector{std::string(name)};
      has_everyone_ = has_everyone_ || (sign.empty() && (name == "all" || members.empty()));
      for (const std::string& member : name == "all" ? std::vector<std::string>{} : members) {
        const bool is_group =
            (!is_own_group && item.size() > name.size()) || (groups_.contains(member) && !users_.contains(member));
        is_external = is_external || member == "!";  // A program tells LSF the members.
        if (member != "!") (is_group ? groups : users).push_back(sign + member);
      }
    }
    settle();
  }

  std::vector<std::string> users, groups;
  bool is_external = false;

 private:
  // A job must match both lists. So where both admit someone, the groups give way to their members in the trace.
  void settle() {
    const auto admits = [](const std::string& pattern) { return !pattern.starts_with('!'); };
    const bool has_both = std::ranges::any_of(users, admits) && std::ranges::any_of(groups, admits);
    const JobList& jobs = draft_.trace->workload.jobs;
    for (const Owner& owner : jobs.owners) {
      if (has_both && std::ranges::count(groups, jobs.names[owner.group]) > 0 &&
          std::ranges::count(users, jobs.names[owner.user]) == 0)
        users.emplace_back(jobs.names[owner.user]);
    }
    if (has_everyone_) std::erase_if(users, admits);
    if (has_everyone_ || has_both) std::erase_if(groups, admits);
  }

  const Draft& draft_;
  std::set<std::string_view> groups_, users_;
  bool has_everyone_ = false;
};

// The rows of lsb.users. `default` is for those who have no row, by their name or as one of a group's members each.
struct UserRows {
  explicit UserRows(Draft& draft) {
    draft.after_pools.emplace_back([this, &draft] {
      std::vector<std::string> exceptions;
      for (const KeyValue& name : own_rows) {
        if (draft.user_groups.contains(name.value) || name.value.ends_with('/')) continue;
        for (const std::string& user : users_in(name.value, name.line, draft)) {
          if (user != "!" && std::ranges::count(exceptions, "!" + user) == 0) exceptions.push_back("!" + user);
        }
      }
      for (const Draft::Table& quota : exceptions.empty() ? std::vector<Draft::Table>{} : defaults)
        draft.read(quota, "users", list_setting(exceptions), own_rows.front().line);
    });
  }

  std::vector<KeyValue> own_rows;
  std::vector<Draft::Table> defaults;
};

std::vector<std::string> name_patterns(const std::string& list) {
  std::vector<std::string> patterns;
  for (const std::string_view name : split(list, " \t()")) {
    if (name != "all")
      patterns.push_back(name.starts_with('~') ? "!" + std::string(name.substr(1)) : std::string(name));
  }
  return patterns;
}

// "USERS = ada bo" limits them together, and "PER_USER = ada bo" each. OpenLava has PER_PROJECTS.
void read_consumers(KeyValues fields, const Draft::Table& quota, Draft& draft) {
  std::vector<std::string> per;
  for (const std::string kind : {"user", "queue", "project", "host"}) {
    const auto each = fields.take(fmt::format("per_{0} per_{0}s", kind));
    const auto list = each ? each : fields.take(kind + "s");
    if (each) per.push_back(kind);
    if (!list || list->value == "all") continue;
    if (kind == "user") {
      read_users(*list, quota, draft);
    } else if (kind == "host") {
      draft.read_hosts(quota, "hosts", list->value, list->line);
    } else {
      draft.read(quota, kind + "s", list_setting(name_patterns(list->value)), list->line);
    }
  }
  draft.read(quota, "per", per.empty() ? text_setting("all") : list_setting(per), fields.line());
}

bool is_consumer(std::string_view key) {
  static const std::vector<std::string_view> keys = split("user queue project host", " ");
  key.remove_prefix(key.starts_with("per_") ? 4 : 0);
  key.remove_suffix(key.ends_with('s') ? 1 : 0);
  return std::ranges::count(keys, key) > 0;
}

}  // namespace

Draft::Table open_quota(const std::string& stem, const WeekMinutes& when, const SiteLine& from, Draft& draft) {
  const std::string window = windows_of(when);
  Draft::Table quota{"quotas", stem};
  for (int number = 2; !draft.entries_of(quota).empty() && draft.text(quota, "window") != window; ++number)
    quota.back() = fmt::format("{}_{}", stem, number);
  if (!window.empty()) draft.read(quota, "window", text_setting(window), from);
  return quota;
}

void read_users(const KeyValue& list, const Draft::Table& table, Draft& draft) {
  draft.after_pools.emplace_back([=, &draft] {
    UserPatterns patterns(draft);
    patterns.add(list);
    if (patterns.is_external) {
      draft.leave_out(list.line, list.key + " = " + list.value,
                      "A program tells LSF who is in that group. List its members in the scenario.");
      // Otherwise the quota would hold for everyone.
      if (table.front() == "quotas")
        draft.read(table, "users", text_setting(list.value), list.line, "an external group: list its members here");
      return;
    }
    if (!patterns.users.empty()) draft.read(table, "users", list_setting(patterns.users), list.line);
    if (!patterns.groups.empty()) draft.read(table, "groups", list_setting(patterns.groups), list.line);
  });
}

void read_user(Item& item, Draft& draft) {
  const auto name = item.fields.take("user_name");
  if (!name) return;
  const bool is_default = name->value == "default";
  if (!is_default) draft.part<UserRows>().own_rows.push_back(*name);
  for (const auto& [slots, when] : item.take_variants("max_jobs")) {
    const Draft::Table quota = open_quota("user_" + name->value, when, slots.line, draft);
    draft.read(quota, "cores", scalar(slots.value), slots.line);
    draft.read(quota, "per", text_setting(is_default || name->value.ends_with('@') ? "user" : "all"), name->line);
    is_default ? draft.part<UserRows>().defaults.push_back(quota) : read_users(*name, quota, draft);
  }
}

// A limit whose consumers are not all understood is left out whole, since it would hold for too many jobs.
void read_limit(Item& item, Draft& draft) {
  const SiteLine line = item.fields.line();
  const std::string given = item.fields.take_text("name");
  const std::string name = given.empty() ? fmt::format("limit_{}", line.number) : given;
  std::vector<std::pair<std::string, Item::Variant>> amounts;
  for (const auto& [in_lsf, key] : {std::pair{"slots", "cores"}, {"jobs", "jobs"}, {"mem", "memory"}}) {
    for (Item::Variant& variant : item.take_variants(in_lsf)) amounts.emplace_back(key, std::move(variant));
  }
  for (const char* key :
       {"swp", "tmp", "resource", "license", "slots_per_processor", "fwd_tasks", "job_dispatch_limit"}) {
    if (const auto other = item.fields.take(key))
      draft.leave_out(other->line, other->key + " of the limit " + name,
                      "That holds jobs back by an amount that is not counted here.");
  }
  item.fields.take("ineligible");
  const KeyValues consumers = std::exchange(item.fields, {});
  for (const auto& [key, consumer] : consumers.all()) {
    if (!is_consumer(key))
      return draft.leave_out(line, fmt::format("the limit {}, for its {}", name, consumer.key),
                             "It would hold some jobs back.");
  }
  for (const auto& [key, variant] : amounts) {
    const auto& [amount, when] = variant;
    if (amount.value.ends_with('%')) {
      draft.leave_out(amount.line, fmt::format("{} of the limit {}", amount.key, name),
                      "That is a percentage. Give the quota an amount.");
      continue;
    }
    const Draft::Table quota = open_quota(name, when, amount.line, draft);
    draft.read(quota, key,
               key == "memory" && parse_number(amount.value) ? text_setting(amount.value + "M") : scalar(amount.value),
               amount.line);
    read_consumers(consumers, quota, draft);
  }
}

}  // namespace joulesim::lsf
