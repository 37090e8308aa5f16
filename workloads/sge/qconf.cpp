// The output of Grid Engine's qconf: -ssconf, -sconf, -sc, -sq, -sp, -se, -shgrp, -srqs, -su, -suser and -sprj. One
// file may hold several objects.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/parse.hpp"
#include "workloads/sge/cell.hpp"

namespace joulesim::sge {
namespace {

constexpr auto catalog_entries = std::to_array<SettingCatalog::Entry>({
    {"load_thresholds suspend_thresholds",
     "That closes a queue or suspends its jobs by load. A pool's load_sched can simulate some of it."},
    {"calendar", "That closes a queue at times, which a quota with a window can simulate."},
    {"complex_values", "That gives a queue resources of its own."},
    {"user_lists xuser_lists projects xprojects acl xacl",
     "That keeps some users or projects off a host, a parallel environment or a project."},
    {"h_vmem s_vmem h_rss s_rss h_data s_data h_cpu s_cpu", "That keeps jobs which ask for more out of a queue."},
    {"usage_scaling", "That scales what the share tree charges on a host."},
    {"max_u_jobs max_jobs", only_refuses_jobs},
    {"max_aj_instances", "That limits how many tasks of an array run at a time.", "2000"},
    {"algorithm", "That is another scheduler.", "default"},
    {"urgency_slots", "That changes the urgency of jobs that ask for a range of slots.", "min"},
});

// What a user, a project or a department has of functional shares and override tickets.
void read_holdings(const KeyValues& object, const std::string& holders, Draft& draft) {
  draft.after_pools.emplace_back([=, &draft] {
    for (const char* key : {"fshare", "oticket"}) {
      const KeyValue* given = object.find(key);
      if (given != nullptr && draft.text({"priority"}, "policy") == "sge" &&
          (holders == "users" || !is_off(given->value)))
        draft.read({"priority", key, holders}, object["name"], scalar(given->value), given->line);
    }
  });
}

void read_scheduler(KeyValues& object, Draft& draft) {
  draft.read({"priority"}, "policy", text_setting("sge"), object.line());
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
  draft.read({"backfill"}, "policy", text_setting("sge"), object.line());
  for (const char* key : {"max_reservation", "default_duration"}) {
    if (const auto given = object.take(key)) draft.read({"backfill"}, key, scalar(given->value), given->line);
  }
  if (const KeyValue* given = object.find("schedule_interval");
      given != nullptr && parse_integer(draft.text({"backfill"}, "max_reservation")) > 0)
    draft.leave_out(given->line, "the reservations that max_reservation allows",
                    "Accounting does not record -R y. Give it with request = { reserve = true } in an application.");
  if (const auto given = object.take("schedule_interval"))
    draft.read({"schedule"}, "interval", text_setting(given->value), given->line);
  for (const char* key : {"flush_submit_sec", "flush_finish_sec"}) {
    if (const auto given = object.take(key); given && !is_off(given->value)) {
      draft.read({"schedule"}, key, scalar(given->value), given->line);
      draft.assume({"schedule"}, "interval", text_setting("0:0:15"), "as installed");
    }
  }
  draft.read({"placement"}, "policy", text_setting("sge"), object.line());
  for (std::string_view keys :
       {"queue_sort_method", "load_formula host_sort_formula", "job_load_adjustments", "load_adjustment_decay_time"}) {
    if (const auto given = object.take(keys))
      draft.read({"placement"}, take_until(keys, " "), text_setting(given->value), given->line);
  }
  if (const auto given = object.take("maxujobs"); given && !is_off(given->value))
    draft.read({"quotas", "maxujobs"}, "jobs", scalar(given->value), given->line);
}

void read_cluster(KeyValues& object, Draft& draft) {
  std::vector<KeyValue> found;
  if (const auto parameters = object.take("execd_params")) {
    const bool is_reserved = std::ranges::any_of(split(parameters->value, " ,"), [](std::string_view item) {
      return to_lower(take_until(item, "=")) == "sharetree_reserved_usage" && parse_boolean(item).value_or(true);
    });
    found.push_back({"sharetree_reserved_usage", is_reserved ? "true" : "false", parameters->line});
  }
  for (const char* key : {"auto_user_fshare", "auto_user_oticket"}) {
    if (const auto given = object.take(key)) found.push_back({key, given->value, given->line});
  }
  if (const auto given = object.take("load_report_time")) {
    draft.assume({"placement"}, "policy", text_setting("sge"), "the configuration is Grid Engine's");
    draft.read({"placement"}, "load_report_time", text_setting(given->value), given->line);
  }
  draft.after_pools.emplace_back([found, &draft] {
    for (const auto& [key, value, line] : found) {
      if (draft.text({"priority"}, "policy") == "sge") draft.read({"priority"}, key, scalar(value), line);
    }
  });
  std::exchange(object, {}).leave_out_the_rest({catalog_entries, "*"}, draft);
}

void read_queue(KeyValues& object, Draft& draft) { draft.part<Cell>().queues.push_back(std::exchange(object, {})); }

void read_pe(KeyValues& object, Draft& draft) {
  draft.part<Cell>().parallel_environments.push_back(object);
  const std::string name = object.take_text("pe_name slots");
  const auto rule = object.take("allocation_rule");
  if (!rule) return;
  if (parse_integer(rule->value) > 0 || rule->value == "$pe_slots" || rule->value == "$fill_up" ||
      rule->value == "$round_robin")
    return draft.read({"workload", "pe"}, name, scalar(rule->value), rule->line);
  draft.leave_out(rule->line, "the allocation_rule of " + name, "That sets how its jobs spread over hosts.");
}

void read_exec_host(KeyValues& object, Draft& draft) {
  const std::string name = object.take_text("hostname");
  if (const auto values = object.take("complex_values")) draft.part<Cell>().host_values[name] = *values;
  const auto processors = object.take("processors");
  if (name == "global") return;
  draft.hosts.begin_listing();
  ListedHost& host = draft.hosts.at(name, object.line());
  if (processors) host.set_count(ListedHost::Fact::cpus, processors->value, processors->line, "processors");
}

void read_host_group(KeyValues& object, Draft& draft) {
  const std::string name = object.take_text("group_name");
  draft.hosts.groups[name] = object.take_text("hostlist");
}

// A list of users, a project and a user all begin with their name.
void read_named(KeyValues& object, Draft& draft) {
  const bool is_list = object.find("entries") != nullptr;
  if (is_list) draft.part<Cell>().user_lists[object["name"]] = object["entries"];
  const char* other_kind = object.find("acl xacl") != nullptr ? "projects" : "users";
  read_holdings(object, is_list ? "departments" : other_kind, draft);
  object = {};
}

struct Kind {
  std::string_view first_key;
  std::string_view telling_key;  // The first keys of some also open records of qacct -j.
  void (*read)(KeyValues&, Draft&);
};

constexpr auto kinds = std::to_array<Kind>({{"algorithm", "schedule_interval", read_scheduler},
                                            {"execd_spool_dir", "execd_spool_dir", read_cluster},
                                            {"qname", "hostlist", read_queue},
                                            {"pe_name", "pe_name", read_pe},
                                            {"hostname", "load_scaling", read_exec_host},
                                            {"group_name", "hostlist", read_host_group},
                                            {"name", "fshare", read_named}});

// "NAME SHORTCUT TYPE RELOP REQUESTABLE CONSUMABLE DEFAULT URGENCY"
bool is_complex(std::span<const std::string_view> words) {
  static const std::vector<std::string_view> relations = split("== <= >= < > != EXCL", " ");
  return words.size() >= 8 && std::ranges::count(relations, words[3]) > 0 && parse_number(words[7]);
}

Complex complex_in(const SiteLine& line) {
  const std::vector<std::string_view> words = line.words();
  const std::string consumable = to_lower(words[5]);
  std::optional<MemoryPer> scope;
  if (consumable != "no" && consumable != "n")
    scope = consumable == "job" || consumable == "j" ? MemoryPer::job : MemoryPer::slot;
  if (consumable == "host" || consumable == "h") scope = MemoryPer::host;
  return {std::string(words[0]), std::string(words[1]), std::string(words[2]), scope,
          std::string(words[6]), std::string(words[7]), line.without_text()};
}

void read_qconf(const SiteText& text, Draft& draft) {
  Cell& cell = draft.part<Cell>();
  std::vector<std::pair<const Kind*, QuotaSet>> objects;
  for (const SiteLine& line : text.statements()) {
    const std::vector<std::string_view> words = line.words();
    if (is_complex(words)) cell.complexes.push_back(complex_in(line));
    if (is_complex(words) || words.size() < 2) continue;
    const std::string key = to_lower(words.front());
    const Kind* kind = std::ranges::find(kinds, key, &Kind::first_key);
    if (kind != kinds.end() || objects.empty())
      objects.emplace_back(kind != kinds.end() ? kind : &kinds.front(), QuotaSet{});  // Or an extract.
    key == "limit" ? objects.back().second.rules.push_back(line) : objects.back().second.attributes.add_line(line);
  }
  for (auto& [kind, object] : objects) {
    if (!object.rules.empty()) cell.quota_sets.push_back(object);
    if (!object.rules.empty() || (kind != &kinds.front() && object.attributes.find(kind->first_key) == nullptr))
      continue;
    kind->read(object.attributes, draft);
    object.attributes.leave_out_the_rest(catalog, draft);
  }
}

bool opens_qconf(std::span<const std::string_view> words) {
  const std::string key = to_lower(words.front());
  const bool is_rule = key == "limit" && std::ranges::count(words, "to") > 0;
  return words.size() > 1 && words[1] != "=" &&
         (std::ranges::count(kinds, key, &Kind::telling_key) > 0 || key == "weight_tickets_share" || is_rule ||
          is_complex(words));
}

}  // namespace

const SettingCatalog catalog{catalog_entries,
                             "schedd_job_info params report* reprioritize* load_scaling "
                             "load_values nsuspend suspend_interval "
                             "min_cpu_interval processors ckpt_list rerun* tmpdir shell* prolog epilog *_method notify "
                             "owner_list initial_state *_fsize *_stack "
                             "*_core *_proc_args control_slaves job_is_first_task accounting_summary qsort_args "
                             "*_forks_slaves per_pe_task* ign_sreq* license_* jc_list d_rt"};

Cell::Cell(Draft& draft) {
  draft.before_trace.emplace_back([this, &draft] { write_requests(*this, draft); });
  draft.before_pools.emplace_back([this, &draft] {
    write_host_values(*this, draft);
    write_queue_slots(*this, draft);
  });
  draft.after_pools.emplace_back([this, &draft] {
    write_resources(*this, draft);
    write_subordinates(*this, draft);
    write_sequence_numbers(*this, draft);
    write_named_groups(draft);
    write_queues(*this, draft);
    write_quota_sets(*this, draft);
  });
}

}  // namespace joulesim::sge

const joulesim::SiteFileKind joulesim::qconf_kind{"the output of qconf", "--config", sge::opens_qconf, sge::read_qconf};
