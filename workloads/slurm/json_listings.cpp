// The nodes, QOS and associations of scontrol's and sacctmgr's --json, and of slurmrestd.
#include <algorithm>
#include <utility>

#include "workloads/slurm/json.hpp"
#include "workloads/slurm/site.hpp"

namespace joulesim::slurm {
namespace {

// Each key of the text listings, with its path in the JSON.
using Paths = std::initializer_list<std::pair<const char*, const char*>>;

KeyValues values_of(const JsonItem& item, const SiteLine& line, Paths plain, Paths lists_of_tres = {}) {
  KeyValues values;
  for (const auto& [key, path] : plain) values.set(key, item[path], line);
  for (const auto& [key, path] : lists_of_tres) values.set(key, item.tres(path), line);
  return values;
}

KeyValues node_in(const JsonItem& item, const SiteLine& line) {
  return values_of(item, line,
                   {{"NodeName", "name"},
                    {"CPUTot", "cpus"},
                    {"CPUEfctv", "effective_cpus"},
                    {"Sockets", "sockets"},
                    {"CoresPerSocket", "cores"},
                    {"ThreadsPerCore", "threads"},
                    {"RealMemory", "real_memory"},
                    {"MemSpecLimit", "specialized_memory"},
                    {"Gres", "gres"},
                    {"Features", "features"},
                    {"State", "state"},
                    {"Weight", "weight"},
                    {"Version", "version"}});
}

KeyValues qos_in(const JsonItem& item, const SiteLine& line) {
  return values_of(item, line,
                   {{"Name", "name"},
                    {"Priority", "priority"},
                    {"Flags", "flags"},
                    {"UsageFactor", "usage_factor"},
                    {"GrpJobs", "limits.max.active_jobs.count"},
                    {"MaxJobsPU", "limits.max.jobs.active_jobs.per.user"},
                    {"MaxJobsPA", "limits.max.jobs.active_jobs.per.account"},
                    {"MaxSubmitPU", "limits.max.jobs.per.user"},
                    {"MaxSubmitPA", "limits.max.jobs.per.account"},
                    {"MaxWall", "limits.max.wall_clock.per.job"},
                    {"GrpWall", "limits.max.wall_clock.per.qos"}},
                   {{"GrpTRES", "limits.max.tres.total"},
                    {"MaxTRESPU", "limits.max.tres.per.user"},
                    {"MaxTRESPA", "limits.max.tres.per.account"},
                    {"MaxTRES", "limits.max.tres.per.job"},
                    {"GrpTRESMins", "limits.max.tres.minutes.total"},
                    {"GrpTRESRunMins", "limits.max.tres.minutes.per.qos"}});
}

KeyValues association_in(const JsonItem& item, const SiteLine& line) {
  return values_of(item, line,
                   {{"Cluster", "cluster"},
                    {"Account", "account"},
                    {"User", "user"},
                    {"Partition", "partition"},
                    {"ParentName", "parent_account"},
                    {"Share", "shares_raw"},
                    {"Priority", "priority"},
                    {"GrpJobs", "max.jobs.per.count"},
                    {"MaxJobs", "max.jobs.active"},
                    {"MaxSubmit", "max.jobs.total"},
                    {"MaxWall", "max.jobs.per.wall_clock"},
                    {"GrpWall", "max.per.account.wall_clock"}},
                   {{"GrpTRES", "max.tres.total"},
                    {"MaxTRES", "max.tres.per.job"},
                    {"GrpTRESMins", "max.tres.group.minutes"},
                    {"GrpTRESRunMins", "max.tres.group.active"}});
}

void read_json_listing(const SiteText& text, Draft& draft) {
  Site& site = draft.part<Site>();
  std::size_t next = 0;
  // Blank lines were left out, and are put back so that lines keep their numbers.
  const auto next_line = [&, number = std::int64_t{1}]() mutable {
    if (next == text.lines.size()) return std::string();
    const SiteLine& line = text.lines[next++];
    return std::string(
               static_cast<std::size_t>(std::max<std::int64_t>(0, line.number - std::exchange(number, line.number))),
               '\n') +
           line.text;
  };
  const std::string version = read_json_items(text.path, next_line, [&](std::string_view list, const JsonItem& item) {
    const SiteLine line{text.lines.front().file, item.line};
    if (list == "qos") site.add_qos(qos_in(item, line));
    if (list == "associations") site.associations.push_back(association_in(item, line));
    if (list == "nodes") add_nodes(node_in(item, line), true, draft);
  });
  if (!version.empty()) site.version_text = version;
}

bool is_json_listing(std::span<const std::string_view> sample) {
  return !list_in_json(sample).empty() && list_in_json(sample) != "jobs";
}

}  // namespace
}  // namespace joulesim::slurm

const joulesim::SiteFileKind joulesim::slurm_json_kind{.title = "Slurm's nodes, QOS or associations in JSON",
                                                       .option = "--config",
                                                       .read = slurm::read_json_listing,
                                                       .matches = slurm::is_json_listing};
