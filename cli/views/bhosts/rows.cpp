#include "cli/views/bhosts/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/cluster/host_choice.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

constexpr std::string_view lost_name = "lost_and_found";

bool is_lost(const HostView& host) {
  return host.state.close_reasons.has(CloseReason::retired) && host.tasks.all() > 0;
}

std::vector<HostId> hosts_called(const Survey& survey, const std::string& name) {
  std::vector<HostId> found;
  for (const HostView& host : survey.hosts) {
    if (host.name == name || (name == lost_name && is_lost(host))) found.push_back(host.id);
  }
  if (!found.empty() || name == lost_name) return found;
  try {
    return list_hosts(Setting(name == cluster_name ? "all" : name, {}), survey.state.cluster);
  } catch (const InputError&) {
    throw InputError(printable(name), "Bad host name, host group name or cluster name",
                     "bhosts -a -X lists the hosts.");
  }
}

}  // namespace

SlotCounts HostRow::counts(bool allocated) const {
  SlotCounts all;
  for (const HostView* host : hosts) all = all + (allocated ? host->slots : host->tasks);
  return all;
}

// A group is ok if any of its hosts is. The long form adds counts, unless a host is closed other than as closed_Busy.
std::string HostRow::status(bool in_full) const {
  if (name == lost_name) return "closed";
  const auto count = [&](std::string_view status) {
    return std::ranges::count_if(hosts, [&](const HostView* host) { return host->status.starts_with(status); });
  };
  std::string_view overall = condensed && count("ok") > 0 ? "ok" : first().status;
  if (!in_full || condensed) overall = take_until(overall, "_");
  if (!in_full || !condensed) return std::string(overall);
  if (count("closed") > count("closed_Busy")) return "closed";
  return fmt::format("{} {}/{}/{}/{}", overall, count("ok"), count("unavail"), count("unreach"), count("closed_Busy"));
}

std::string HostRow::max_slots() const {
  std::int64_t all = 0;
  for (const HostView* host : hosts) all += host->max_slots;
  return name == lost_name ? "-" : std::to_string(all);
}

std::string HostRow::slots_per_user() const {
  std::int64_t all = 0;
  for (const HostView* host : hosts) {
    const auto& own = host->pool->rules.slots_per_user;
    if (!own || name == lost_name) return "-";
    all += *own;
  }
  return std::to_string(all);
}

std::vector<const HostView*> hosts_named(const Survey& survey, std::span<const std::string> names, bool former) {
  IdVector<HostId, std::uint8_t> chosen(survey.hosts.size(), names.empty() ? 1 : 0);
  for (const std::string& name : names) {
    for (const HostId host : hosts_called(survey, name)) chosen[host] = 1;
  }
  std::vector<const HostView*> hosts;
  for (const HostView& host : survey.hosts) {
    const bool shown = host.is_member || is_lost(host) || (former && host.lease != nullptr) ||
                       std::ranges::count(names, host.name) > 0;
    if (chosen[host.id] != 0 && shown) hosts.push_back(&host);
  }
  return hosts;
}

std::vector<HostRow> rows_of(const Survey& survey, std::span<const HostView* const> hosts, bool condense) {
  std::map<HostId, std::string_view> group_of;
  for (const HostGroup& group : survey.state.cluster.groups()) {
    for (const HostId host : group.hosts) {
      if (condense && group.condensed) group_of.try_emplace(host, group.name);
    }
  }
  std::vector<HostRow> rows;
  std::map<std::string_view, std::size_t> row_of;
  for (const HostView* host : hosts) {
    if (is_lost(*host)) group_of[host->id] = lost_name;
    const auto group = group_of.find(host->id);
    if (group == group_of.end()) {
      rows.push_back({printable(host->name), {host}});
      continue;
    }
    const auto [row, is_new] = row_of.try_emplace(group->second, rows.size());
    if (is_new) rows.push_back({printable(group->second), {}, true});
    rows[row->second].hosts.push_back(host);
  }
  return rows;
}

std::string lsf_size(Bytes size) {
  if (size < gibibyte) return fmt::format("{:.0f}M", size / mebibyte);
  const bool huge = size >= gibibyte * 10'000;
  std::string number = fmt::format("{:.1f}", size / gibibyte / (huge ? 1024 : 1));
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return number + (huge ? "T" : "G");
}

// LSF adds the zone's abbreviation, which takes three characters too.
std::string lsf_time(Time time, const TimeZone& zone) {
  const std::string iso = zone.iso(std::chrono::floor<std::chrono::seconds>(time));
  return iso.substr(0, 19) + (iso.ends_with('Z') ? "UTC" : iso.substr(19, 3));
}

}  // namespace joulesim::cli
