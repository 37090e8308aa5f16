// Slurm's partitions, with preemption between them, and its power saving.
#include <fmt/core.h>

#include <algorithm>

#include "text/host_list.hpp"
#include "text/parse.hpp"
#include "workloads/slurm/site.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

Draft::Table queue_of(const KeyValues& partition) { return {"queues", partition["partitionname"]}; }

// The older Priority sets both the tier and the factor, and outranks them.
std::int64_t tier_of(const KeyValues& partition) {
  return parse_integer(partition["priority prioritytier"]).value_or(1);
}

// Slurm rounds its time limits up to whole minutes.
void write_time(KeyValues& partition, std::string_view in_slurm, std::string_view key, Draft& draft) {
  const auto given = partition.take(in_slurm);
  if (!given || is_off(given->value)) return;
  const auto limit = parse_time_span(given->value);
  draft.read(
      queue_of(partition), key,
      limit ? duration_setting(std::chrono::ceil<std::chrono::minutes>(*limit)) : text_setting("?" + given->value),
      given->line);
}

void write_admission(KeyValues& partition, const std::string& key, Draft& draft) {
  const auto allowed = partition.take("allow" + key);
  const auto denied = partition.take("deny" + key);
  const bool allows_all = !allowed || to_lower(allowed->value) == "all";
  if (allows_all && !denied) return;
  const KeyValue& list = allows_all ? *denied : *allowed;
  std::vector<std::string> patterns;
  for (const std::string_view name : split(list.value, ","))
    patterns.push_back((allows_all ? "!" : "") + to_lower(name));
  draft.read(queue_of(partition), key, list_setting(patterns), list.line);
}

void write_partition(KeyValues& partition, Draft& draft) {
  const Draft::Table table = queue_of(partition);
  const KeyValue* tier = partition.find("priority prioritytier");
  if (tier != nullptr) draft.read(table, "priority", scalar(tier->value), tier->line);
  draft.assume(table, "priority", scalar("1"), "Slurm's default tier");
  if (parse_number(draft.text({"priority"}, "priority_weight_partition")) > 0) {
    if (const KeyValue* factor = partition.find("priority priorityjobfactor"))
      draft.read({"priority", "partitions"}, table.back(), scalar(factor->value), factor->line);
    draft.assume({"priority", "partitions"}, table.back(), scalar("1"), "Slurm's default factor");
  }
  if (const KeyValue* nodes = partition.find("nodes")) draft.read_hosts(table, "hosts", nodes->value, nodes->line);
  write_time(partition, "maxtime", "max_runtime", draft);
  write_time(partition, "defaulttime", "default_limit", draft);
  write_admission(partition, "accounts", draft);
  write_admission(partition, "qos", draft);
  if (const auto state = partition.take("state"); state && to_lower(state->value) != "up")
    draft.leave_out(state->line, "State=" + state->value + " of " + table.back(),
                    "That keeps the partition from taking or starting jobs.");
  const auto sharing = partition.take("oversubscribe shared");
  if (sharing && to_lower(sharing->value) == "exclusive") {
    draft.read(table, "exclusive", scalar("true"), sharing->line);
  } else if (sharing && !is_off(sharing->value) && !sharing->value.ends_with(":1")) {
    draft.leave_out(sharing->line, sharing->key + "=" + sharing->value,
                    "That lets jobs share CPUs. Here each has its own.");
  }
}

// A partition's PreemptMode says what happens to its own jobs.
void write_preemption(Site& site, Draft& draft) {
  const auto type = site.settings.take("preempttype");
  const KeyValue usual = site.settings.take("preemptmode").value_or(KeyValue{});
  if (has_flag(usual.value, "gang") && !has_flag(usual.value, "suspend"))
    draft.leave_out(usual.line, "PreemptMode=GANG", "That lets jobs take turns on the same CPUs.");
  if (!type || is_off(type->value) || is_off(usual.value)) return;
  if (!type->value.ends_with("partition_prio"))
    return draft.leave_out(type->line, "PreemptType=" + type->value,
                           "Jobs of some QOS would preempt others. Here they wait.");
  for (const KeyValues& partition : site.partitions) {
    std::vector<std::string> victims;
    bool suspends = true;
    for (const KeyValues& other : site.partitions) {
      const KeyValue& mode = other.find("preemptmode") != nullptr ? *other.find("preemptmode") : usual;
      if (tier_of(other) >= tier_of(partition) || mode.value.empty() || is_off(mode.value)) continue;
      victims.push_back(other["partitionname"]);
      suspends = suspends && has_flag(mode.value, "suspend");
      if (has_flag(mode.value, "cancel"))
        draft.leave_out(mode.line, "PreemptMode=CANCEL", "A job that is preempted would end. Here it is requeued.");
    }
    if (victims.empty()) continue;
    draft.read(queue_of(partition), "preempts", list_setting(victims), type->line);
    draft.read(queue_of(partition), "preempt_by", text_setting(suspends ? "suspend" : "requeue"), type->line);
  }
}

// A node that is in several partitions has the longest of their times. A negative time is for ever.
std::map<const ListedHost*, double> suspend_times(const Site& site, double usual, Draft& draft) {
  std::map<const ListedHost*, double> times;
  for (const KeyValues& partition : site.partitions) {
    const KeyValue* own = partition.find("suspendtime");
    if (own == nullptr || to_lower(own->value) == "global") continue;
    const double time = parse_number(split(own->value + " -1", " ").front()).value_or(-1);
    for (const ListedHost* host : draft.choose(partition["nodes"], partition.line())) {
      double& known = times.try_emplace(host, time).first->second;
      known = std::min(known, time) < 0 ? -1 : std::max(known, time);
    }
  }
  for (const ListedHost* host : draft.choose("all", {})) times.try_emplace(host, usual);
  const std::string exempt = site.settings["suspendexcparts"];
  for (const KeyValues& partition : site.partitions) {
    if (std::ranges::count(split(exempt, ", "), partition["partitionname"]) == 0) continue;
    for (const ListedHost* host : draft.choose(partition["nodes"], partition.line())) times[host] = -1;
  }
  return times;
}

// Before 23.02, a count held for all the nodes before it. Since then each item stands alone.
void write_exempt_nodes(Site& site, Draft::HostChoice always_on, const SiteLine& line, Draft& draft) {
  const auto given = site.settings.take("suspendexcnodes");
  std::vector<std::string> items;
  const auto add = [&](const Draft::HostChoice& hosts, std::string_view count) {
    std::vector<std::string> names;
    for (const ListedHost& host : draft.hosts.all) {
      if (hosts.contains(&host)) names.push_back(host.name);
    }
    if (!names.empty())
      items.push_back(fold_host_list(names).value_or("") + (count.empty() ? "" : ":") + std::string(count));
  };
  Draft::HostChoice pending;
  for (std::string_view count : split_host_list(given ? std::string_view(given->value) : "", ", ")) {
    pending.merge(draft.choose(take_until(count, ":"), given->line));
    if (!count.empty()) add(std::exchange(pending, {}), count);
    if (site.is_from(2302)) always_on.merge(std::exchange(pending, {}));
  }
  if (!items.empty() && site.is_from(2405))
    draft.assume({"sleep"}, "exc_counts_busy", scalar("true"), "as from Slurm 24.05");
  always_on.merge(pending);
  add(always_on, "");
  if (!items.empty())
    draft.read({"sleep"}, "suspend_exc_nodes", items.size() == 1 ? text_setting(items.front()) : list_setting(items),
               given ? given->line : line);
}

}  // namespace

void write_partitions(Site& site, Draft& draft) {
  write_preemption(site, draft);
  const auto& owners = draft.trace->workload.jobs.owners;
  const bool default_matters = site.partitions.size() > 1 && std::ranges::count(owners, Name{}, &Owner::queue) > 0;
  for (KeyValues& partition : site.partitions) {
    write_partition(partition, draft);
    partition.take("partitionname nodes priority prioritytier priorityjobfactor preemptmode qos selecttypeparameters");
    if (!default_matters) partition.take("default");
    if (!(parse_number(draft.text({"priority"}, "priority_weight_fairshare")) > 0))
      partition.take("tresbillingweights");
    partition.leave_out_the_rest(catalog_of_settings(partition.find("totalcpus") != nullptr), draft);
  }
}

// Nodes sleep only if there are programs to suspend and to resume them.
void write_power_saving(Site& site, Draft& draft) {
  KeyValues& settings = site.settings;
  const auto number_in = [](const std::string& value) {
    return parse_number(split(value + " -1", " ").front());
  };  // scontrol adds a unit.
  const double usual = number_in(settings["suspendtime"]).value_or(-1);
  std::map<double, std::size_t> counts;
  Draft::HostChoice always_on;
  for (const auto& [host, time] : suspend_times(site, usual, draft))
    time < 0 ? void(always_on.insert(host)) : void(++counts[time]);
  if (draft.pools.empty() && usual >= 0) ++counts[usual];
  if (counts.empty() || settings.find("suspendprogram") == nullptr || settings.find("resumeprogram") == nullptr)
    return void(settings.take("suspendexcstates"));
  const SiteLine line = settings.find("suspendtime suspendprogram")->line;
  const double common = std::ranges::max_element(counts, {}, [](const auto& any) { return any.second; })->first;
  draft.read({"sleep"}, "policy", text_setting("slurm"), line);
  draft.read({"sleep"}, "suspend_time", scalar(fmt::format("{}", common)), line);
  if (counts.size() > 1)
    draft.leave_out(line, "the SuspendTime of single partitions", "All nodes that sleep have the most common one.");
  for (const auto& [in_slurm, key] : {std::pair{"suspendtimeout", "suspend_timeout"},
                                      {"suspendrate", "suspend_rate"},
                                      {"resumerate", "resume_rate"}}) {
    if (const auto given = settings.take(in_slurm))
      draft.read({"sleep"}, key, scalar(split(given->value + " ?", " ").front()), given->line);
  }
  write_exempt_nodes(site, std::move(always_on), line, draft);
}

}  // namespace joulesim::slurm
