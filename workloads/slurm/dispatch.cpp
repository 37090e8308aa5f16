// How Slurm's settings make it dispatch: the parameters of its two schedulers, and the memory of jobs that ask for
// none.
#include <algorithm>

#include "text/parse.hpp"
#include "workloads/peak.hpp"
#include "workloads/recorded_hosts.hpp"
#include "workloads/slurm/site.hpp"

namespace joulesim::slurm {
namespace {

// A scenario has these under Slurm's own names.
constexpr std::string_view simulated_parameters =
    "default_queue_depth partition_job_depth sched_interval batch_sched_delay defer bf_interval bf_window "
    "bf_window_linear bf_resolution bf_max_job_test bf_node_space_size bf_max_job_user bf_max_job_part "
    "bf_max_job_user_part bf_max_job_assoc bf_max_job_start bf_max_job_array_resv bf_job_part_count_reserve "
    "bf_min_age_reserve bf_one_resv_per_job bf_licenses";
// These only bound the time that slurmctld spends on a pass, which here takes none.
constexpr std::string_view of_running_time =
    "bf_continue bf_max_time bf_yield_interval bf_yield_sleep bf_yield_rpc_cnt sched_min_interval";

void write_parameter(const std::string& name, std::string_view value, const SiteLine& line, Draft& draft) {
  if (name == "pack_serial_at_end") return draft.read({"placement"}, name, scalar("true"), line);
  if (name == "bf_interval" && value == "-1")
    return draft.read({"backfill"}, "scheduler_type", text_setting("builtin"), line, "bf_interval=-1");
  if (name == "defer_batch") return draft.read({"backfill"}, "defer", scalar("true"), line, name);
  if (has_flag(of_running_time, name) || (name.starts_with("bf_") && draft.has({"backfill"}, "scheduler_type"))) return;
  if (!has_flag(simulated_parameters, name) || value == "-1")
    return catalog_of_parameters.leave_out({name, "yes", line}, draft);
  draft.read({"backfill"}, name, scalar(value.empty() ? "true" : value), line);
}

void write_least_loaded(Site& site, Draft& draft) {
  std::vector<std::string> names;
  SiteLine line;
  for (KeyValues& partition : site.partitions) {
    const auto given = partition.take("lln");
    if (!given || is_off(given->value)) continue;
    names.push_back(partition["partitionname"]);
    line = given->line;
  }
  if (!names.empty() && !draft.has({"placement"}, "lln")) draft.read({"placement"}, "lln", list_setting(names), line);
}

bool lacks_memory(const Request& request) {
  return request.memory_per_core + request.memory_per_host == Bytes{} && !request.all_memory;
}

// True if by the record two jobs without a memory request had one node at the same time.
bool have_shared_nodes(const Draft& draft) {
  constexpr Duration skew = std::chrono::seconds{3};
  const Workload& workload = draft.trace->workload;
  RecordedHosts recorded(workload);
  std::map<std::size_t, Peak> on_host;
  Peak in_all;
  for (const JobId job : workload.jobs.all.ids()) {
    const Recorded& run = workload.recorded[job];
    if (run.start == never || run.runtime <= skew || !lacks_memory(workload.jobs.request(job))) continue;
    in_all.add(run.start, run.start + run.runtime - skew, std::max(1, workload.jobs.request(job).hosts));
    for (const RecordedHosts::Share& share : recorded.of(job).shares)
      on_host[share.host].add(run.start, run.start + run.runtime - skew, 1);
  }
  return in_all.most() > std::ssize(draft.hosts.all) ||
         std::ranges::any_of(on_host, [](auto& any) { return any.second.most() > 1; });
}

// Returns false if the settings have no default.
bool write_memory_of(const KeyValues& settings, const Draft::Table& queue, Draft& draft) {
  for (const auto& [in_slurm, key] :
       {std::pair{"defmempercpu", "default_memory"}, {"defmempernode", "default_host_memory"}}) {
    const KeyValue* given = settings.find(in_slurm);
    if (given == nullptr || !(parse_integer(given->value) > 0)) continue;
    draft.read(queue, key, text_setting(given->value + "M"), given->line);
    return true;
  }
  return false;
}

}  // namespace

void write_dispatch(Site& site, Draft& draft) {
  if (const auto type = site.settings.take("schedulertype")) {
    draft.read({"backfill"}, "policy", text_setting("slurm"), type->line);
    if (!type->value.ends_with("backfill"))
      draft.read({"backfill"}, "scheduler_type", text_setting("builtin"), type->line);
  }
  draft.assume({"backfill"}, "policy", text_setting("slurm"), "sched/backfill is Slurm's default");
  const KeyValue parameters = site.settings.take("schedulerparameters").value_or(KeyValue{});
  for (std::string_view value : split(parameters.value, ", ")) {
    const std::string name = to_lower(take_until(value, "=:"));
    write_parameter(name, value, parameters.line, draft);
  }
  if (const auto epilog = site.settings.take("epilog"); epilog && !is_off(epilog->value))
    draft.read({"backfill"}, "epilog", scalar("true"), epilog->line);
  if (!site.is_from(2108) && !draft.has({"backfill"}, "scheduler_type"))
    draft.assume({"backfill"}, "bf_max_job_test", scalar("100"), "the default before Slurm 21.08");
  write_least_loaded(site, draft);
}

// Accounting shows what the defaults came to, so they matter only for other traces.
void write_default_memory(Site& site, Draft& draft) {
  const bool matters =
      std::ranges::any_of(draft.trace->workload.jobs.requests, lacks_memory) && !draft.has({"workload"}, "memory");
  const bool is_for_all = std::ranges::none_of(site.partitions, [](const KeyValues& any) {
    return parse_integer(any["defmempercpu"]) > 0 || parse_integer(any["defmempernode"]) > 0;
  });
  const KeyValue* each = site.settings.find("defmempercpu");
  if (matters && is_for_all && each != nullptr && parse_integer(each->value) > 0) {
    draft.read({"workload"}, "default_memory", text_setting(each->value + "M"), each->line);
  } else if (matters) {
    const bool takes_all = draft.counts_memory && !have_shared_nodes(draft);
    for (const KeyValues& partition : site.partitions) {
      const Draft::Table queue{"queues", partition["partitionname"]};
      if (!write_memory_of(partition, queue, draft) && !write_memory_of(site.settings, queue, draft) && takes_all)
        draft.assume(queue, "default_host_memory", text_setting("all"), "as in Slurm without a DefMemPerCPU");
    }
  }
  const std::string_view taken =
      matters ? "defmempercpu defmempernode" : "defmempercpu defmempernode defmempergpu defcpupergpu jobdefaults";
  site.settings.take(taken);
  for (KeyValues& partition : site.partitions) partition.take(taken);
}

}  // namespace joulesim::slurm
