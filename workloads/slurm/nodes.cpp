// Slurm's nodes, with their features and GPUs.
#include <fmt/core.h>

#include <algorithm>

#include "models/cluster/cluster.hpp"
#include "text/error.hpp"
#include "text/host_list.hpp"
#include "text/parse.hpp"
#include "workloads/slurm/site.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

using Fact = ListedHost::Fact;

constexpr std::string_view other_gres = "Jobs that ask for it do not wait for it. Declare it under [resources].";

std::optional<std::int64_t> take_count(KeyValues& node, std::string_view keys) {
  const auto given = node.take(keys);
  if (!given) return std::nullopt;
  const auto count = parse_integer(given->value);
  if (!count || *count < 0 || *count > INT32_MAX)
    throw InputError(given->line.place(), fmt::format("{} cannot be {}", printable(given->key), quote(given->value)),
                     "Give a whole number.");
  return count > 0 ? count : std::nullopt;
}

std::int64_t size_of_ranges(const std::string& ranges) {
  return ranges.empty() ? 0 : count_host_list("[" + ranges + "]");
}

// As in Slurm, the sockets make up what the CPUs need, and cores that are kept for the system take no jobs.
void describe_processors(KeyValues& node, const SiteLine& line, ListedHost& model) {
  const auto bounded = [](std::int64_t count) { return std::min<std::int64_t>(count, most_cores_in_a_host); };
  const auto cpus = take_count(node, "cputot cpus procs");
  const auto in_a_socket = take_count(node, "corespersocket");
  const std::int64_t in_a_core = bounded(take_count(node, "threadspercore").value_or(1));
  const std::int64_t boards = bounded(take_count(node, "boards").value_or(1));
  auto sockets = take_count(node, "sockets");
  if (const auto on_a_board = take_count(node, "socketsperboard"); on_a_board && !sockets)
    sockets = boards * *on_a_board;
  if (!sockets && cpus && in_a_socket) sockets = std::max<std::int64_t>(1, *cpus / (*in_a_socket * in_a_core));
  const std::int64_t cores = bounded(bounded(sockets.value_or(boards)) * in_a_socket.value_or(1));
  const std::int64_t all = cpus.value_or(cores * in_a_core);
  const std::int64_t kept = std::max(take_count(node, "corespeccount").value_or(0) * (all > cores ? in_a_core : 1),
                                     size_of_ranges(node.take_text("cpuspeclist")));
  const std::int64_t usable = take_count(node, "cpuefctv").value_or(std::max<std::int64_t>(all - kept, 0));
  model.set(Fact::slots, usable, line,
            std::string(cpus ? "CPUs" : "sockets x cores x threads") +
                (usable < all ? ", less those kept for the system" : ""));
  // Without a layout, Slurm lists each CPU as a socket.
  if (sockets && (in_a_socket > 1 || sockets < all)) model.set(Fact::sockets, *sockets, line, "Sockets");
  if (!in_a_socket) return;
  model.set(Fact::cores, cores, line, "CoresPerSocket");
  model.set(Fact::threads, cores * in_a_core, line, "ThreadsPerCore");
}

void describe_gres(const KeyValue& gres, ListedHost& model, Draft& draft) {
  std::string gpu_model;
  if (const std::int64_t gpus = gpus_in_gres(gres.value, &gpu_model); gpus > 0)
    model.set(Fact::gpus, gpus, gres.line, "Gres");
  if (!gpu_model.empty()) model.set(Fact::gpu_model, gpu_model, gres.line, "Gres");
  for (std::string_view item : split(gres.value, ",")) {
    const std::vector<std::string_view> parts = split(take_until(item, "("), ":");
    if (parts.empty() || is_digit(parts.front().front())) continue;  // The rest of "(S:0,1)".
    if (parts.front() != "gpu") draft.leave_out(gres.line, fmt::format("Gres {}", parts.front()), other_gres);
    if (parts.front() == "gpu" && parts.size() > 1 && !parse_integer(parts[1]))
      model.features.insert(fmt::format("gpu:{}", parts[1]));
  }
  if (model.features.size() > 1)
    draft.leave_out({gres.line.file}, "several types of GPU in one node",
                    "A job that asks for one type may get any of its GPUs.");
}

std::int64_t gpus_in_line(const KeyValues& line) {
  const std::int64_t files = line.find("multiplefiles") != nullptr ? 1 : count_host_list(line["file"]);
  return std::clamp<std::int64_t>(parse_integer(line["count"]).value_or(files), 0, 1'000'000);
}

void add_gpu_type(const KeyValues& line, ListedHost& host) {
  if (line.find("type") == nullptr) return;
  host.features.insert("gpu:" + line["type"]);
  if (!host.facts.contains(Fact::gpu_model)) host.set(Fact::gpu_model, line["type"], line.line(), "Type");
}

// It fills in what slurm.conf does not say. A line without a NodeName is for the nodes that have GPUs.
void apply_gres_conf(std::vector<KeyValues>& lines, Draft& draft) {
  std::map<ListedHost*, std::int64_t> counts;
  for (const KeyValues& line : lines) {
    const std::string name = line["name"];
    if (name != "gpu" && !name.empty()) draft.leave_out(line.line(), "Gres " + name, other_gres);
    if (name != "gpu") continue;
    const std::int64_t count = gpus_in_line(line);
    const bool names_nodes = line.find("nodename") != nullptr;
    for (ListedHost* host : draft.hosts.select(names_nodes ? line["nodename"] : "all", line.line())) {
      if (!names_nodes && !host->count(Fact::gpus)) continue;
      if (count > 0 && (counts.contains(host) || !host->count(Fact::gpus)))
        host->set(Fact::gpus, counts[host] += count, line.line(), "File");
      add_gpu_type(line, *host);
    }
  }
}

void mention_nodes_without_partition(const Site& site, Draft& draft) {
  std::set<const ListedHost*> used;
  for (const KeyValues& partition : site.partitions) {
    for (const ListedHost* host : draft.hosts.select(partition["nodes"], partition.line())) used.insert(host);
  }
  std::vector<std::string> others;
  for (const ListedHost& host : draft.hosts.all) {
    if (!used.contains(&host)) others.push_back(host.name);
  }
  if (!others.empty())
    draft.mention({"that nodes are in no partition, so they count in energy and utilization"},
                  fold_host_list(others).value_or(""));
}

}  // namespace

void add_nodes(KeyValues node, bool is_listing, Draft& draft) {
  const KeyValue list = node.take("nodename").value_or(KeyValue{.line = node.line()});
  const SiteLine& line = list.line;
  const auto names = expand_host_list(list.value, most_hosts);
  if (!names || list.value.find('=') != std::string::npos)
    throw InputError(line.place(), "NodeName cannot be " + quote(list.value), "Give names or ranges, as in n[01-16].");
  const std::string state = to_lower(node.take_text("state"));
  if (has_flag(state, "future")) return draft.mention({"FUTURE nodes"}, list.value);
  if (state.starts_with("down") || state.find("drain") != std::string::npos || state.starts_with("fail"))
    draft.mention({"that nodes are down or drained now, which sacctmgr show event would date"}, list.value);
  ListedHost model;
  describe_processors(node, line, model);
  // Where RealMemory is not given, it is 1.
  if (const auto memory = take_count(node, "realmemory"); memory > 1)
    model.set(Fact::memory,
              std::max<std::int64_t>(1, *memory - take_count(node, "memspeclimit").value_or(0)) * mebibyte.value, line,
              "RealMemory");
  node.take("memspeclimit");
  if (const auto weight = node.take("weight"); weight && weight->value != "1")
    model.set(Fact::weight, parse_integer(weight->value).value_or(UINT32_MAX), line, "Weight");
  if (const auto gres = node.take("gres")) describe_gres(*gres, model, draft);
  const std::string features = node.take_text("availablefeatures features feature");
  for (const std::string_view feature : split(features, ", ")) model.features.emplace(feature);
  if (const auto version = node.take("version"); version && draft.part<Site>().version_text.empty())
    draft.part<Site>().version_text = version->value;
  for (const std::string& name : *names) {
    ListedHost& host = draft.hosts.at(name, line);
    for (const auto& [fact, given] : model.facts) host.facts[fact] = given;
    host.features.insert(model.features.begin(), model.features.end());
  }
  node.leave_out_the_rest(catalog_of_settings(is_listing), draft);
}

// A NodeSet has the nodes that it lists and those with its feature.
void complete_nodes(Site& site, Draft& draft) {
  for (const KeyValues& set : site.node_sets) {
    std::string& members = draft.hosts.groups[set["nodeset"]] = set["nodes"];
    const std::string feature = set["feature features"];
    for (const ListedHost& host : draft.hosts.all) {
      if (host.features.contains(feature)) members += " " + host.name;
    }
  }
  apply_gres_conf(site.gres, draft);
  if (!site.partitions.empty()) mention_nodes_without_partition(site, draft);
}

}  // namespace joulesim::slurm
