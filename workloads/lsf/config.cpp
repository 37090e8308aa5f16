// LSF's lsb.queues, lsb.users, lsb.hosts, lsb.resources, lsb.params and lsb.threshold.
#include <algorithm>
#include <map>

#include "text/parse.hpp"
#include "workloads/lsf/sections.hpp"
#include "workloads/lsf/threshold_file.hpp"

namespace joulesim::lsf {
namespace {

void read_user_group(Item& item, Draft& draft) {
  const std::string name = item.fields.take_text("group_name");
  const std::string members = item.fields.take_text("group_member");
  const std::string shares = item.fields.take_text("user_shares");
  if (name.empty() || members.empty()) return;
  Draft::UserGroup& group = draft.user_groups[name];
  group.members.clear();
  for (const std::string_view member : split(members, " \t")) group.members.emplace_back(member);
  if (!shares.empty()) group.shares = shares;
}

void read_host_group(Item& item, Draft& draft) {
  const std::string name = item.fields.take_text("group_name");
  const std::string members = item.fields.take_text("group_member");
  if (!name.empty() && !members.empty()) draft.hosts.groups[name] = members;
}

void read_power_policy(Item& item, Draft& draft) {
  const auto name = item.fields.take("name");
  if (!name) return;
  const Draft::Table table{"sleep", "policies", name->value};
  draft.read({"sleep"}, "policy", text_setting("lsf"), name->line);
  const KeyValue hosts = item.fields.take("hosts").value_or(KeyValue{"", "all", name->line});
  draft.read_hosts(table, "hosts", hosts.value, hosts.line);
  for (const char* key : {"time_window", "min_idle_time", "cycle_time"}) {
    if (const auto given = item.fields.take(key)) draft.read(table, key, scalar(given->value), given->line);
  }
}

const std::map<std::string_view, void (*)(Item&, Draft&)> section_readers{
    {"queue", read_queue}, {"usergroup", read_user_group},     {"user", read_user},
    {"host", read_host},   {"hostgroup", read_host_group},     {"hostpartition", read_partition},
    {"limit", read_limit}, {"powerpolicy", read_power_policy}, {"parameters", read_parameters}};

// What the sections do that are not simulated. Those without an effect cannot change a schedule.
const std::map<std::string_view, std::string_view> other_sections{
    {"guaranteedresourcepool", "That keeps hosts or slots for service classes."},
    {"serviceclass", "That gives some jobs goals or guarantees."},
    {"computeunit", "That groups hosts for jobs, which [compute_units] can simulate."},
    {"hostexport", "That gives slots to other clusters, which [[exports]] can simulate."},
    {"sharedresourceexport", "That gives resources to other clusters."},
    {"reservationusage", "That sets whether resources are reserved for each job, host or slot."},
    {"application", "That gives limits and resources to the jobs of an application."},
    {"resourcemap", "That gives the amounts of shared resources, which [resources] can simulate."},
    {"resourcereservation", ""},
    {"usermap", ""},
    {"pluginmodule", ""},
    {"clusteradmins", ""},
    {"resource", ""},
    {"hosttype", ""},
    {"hostmodel", ""},
    {"cluster", ""}};

std::string section_opened_by(std::span<const std::string_view> words) {
  const bool is_alone = words.size() == 2 || (words.size() > 2 && words[2].starts_with('#'));
  return is_alone && to_lower(words[0]) == "begin" ? to_lower(words[1]) : "";
}

bool opens_config(std::span<const std::string_view> words) {
  return section_readers.contains(section_opened_by(words)) || other_sections.contains(section_opened_by(words));
}

void read_config(const SiteText& text, Draft& draft) {
  for (Item& item : items_in(text)) read_item(item, draft);
}

void read_thresholds(const SiteText& text, Draft& draft) {
  const SiteLine line = text.statements().front();
  draft.assume({"frequency"}, "policy", text_setting("requested"), "LSF manages only the jobs that ask for it");
  const Setting values = thresholds_in(text);
  for (const Setting& value : values.members()) draft.read({"frequency"}, value.key(), value, line);
}

}  // namespace

void read_item(Item& item, Draft& draft) {
  const SiteLine line = item.fields.line();
  const auto reader = section_readers.find(item.section);
  // lsf.cluster has a Host section too, which only tells LIM of the hosts.
  if (item.fields.all().empty() || item.fields.find("hostname") != nullptr) return;
  if (reader == section_readers.end()) {
    const auto known = other_sections.find(item.section);
    const std::string_view effect =
        known != other_sections.end() ? known->second : "joulesim does not know what that changes.";
    return effect.empty() ? void() : draft.leave_out(line, "the section " + item.section, effect);
  }
  if (item.when != nullptr && item.section != "limit" && item.section != "user") {
    draft.leave_out(line, "the time windows of the section " + item.section,
                    "What holds for most of the week is used at all times.");
    if (2 * item.when->count() < item.when->size()) return;
  }
  reader->second(item, draft);
  item.leave_out_the_rest(draft);
}

}  // namespace joulesim::lsf

namespace joulesim {

const SiteFileKind lsf_config_kind{"a configuration file of LSF", "--config", lsf::opens_config, lsf::read_config};
const SiteFileKind lsb_threshold_kind{
    "LSF's lsb.threshold", "--config",
    [](std::span<const std::string_view> words) { return lsf::section_opened_by(words).starts_with("min_"); },
    lsf::read_thresholds};

}  // namespace joulesim
