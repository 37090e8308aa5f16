// Slurm's slurm.conf: its nodes, partitions, priorities and power saving.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/cluster/cluster.hpp"
#include "text/error.hpp"
#include "text/host_list.hpp"
#include "text/limits.hpp"
#include "text/parse.hpp"
#include "workloads/site/draft.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

using Fact = ListedHost::Fact;

struct Pair {
  std::string spelled;
  std::string value;
  SiteLine line;
};

// By their keys in lower case. What is never taken is left out.
class Pairs {
 public:
  void add(const SiteLine& line) {
    for (std::string_view rest = line.text; !(rest = trim(rest)).empty();) {
      const std::string_view key = trim(take_until(rest, "="));
      rest = trim(rest);
      const bool is_quoted = rest.starts_with('"');
      rest.remove_prefix(is_quoted ? 1 : 0);
      pairs_[to_lower(key)] = {std::string(key), std::string(take_until(rest, is_quoted ? "\"" : " \t")),
                               line.without_text()};
    }
  }

  std::optional<Pair> take(std::string_view key) {
    const auto found = pairs_.find(key);
    return found != pairs_.end() ? std::optional(pairs_.extract(found).mapped()) : std::nullopt;
  }
  std::string text(std::string_view key) { return take(key).value_or(Pair{}).value; }
  std::optional<std::int64_t> count(std::string_view key) {
    const auto value = parse_integer(text(key));
    return value > 0 && value <= most_cores_in_a_host ? value : std::nullopt;
  }

  void leave_out_the_rest(Draft& draft) const {
    for (const auto& [key, pair] : pairs_) draft.leave_out(pair.line, pair.spelled);
  }

 private:
  std::map<std::string, Pair, std::less<>> pairs_;
};

void read_nodes(Pairs& pairs, const SiteLine& line, Draft& draft) {
  const std::string list = pairs.text("nodename");
  const auto names = expand_host_list(list, most_hosts);
  if (!names)
    throw InputError(line.place(), "NodeName cannot be " + quote(list), "Give names or ranges, as in n[01-16].");
  if (to_lower(pairs.text("state")) == "future") return draft.leave_out(line, "the FUTURE nodes " + list);
  ListedHost model;
  const std::int64_t boards = pairs.count("boards").value_or(1);
  const auto sockets = pairs.count("sockets");
  const auto on_a_board = pairs.count("socketsperboard");
  const auto in_a_socket = pairs.count("corespersocket");
  const std::int64_t all_sockets = sockets.value_or(boards * on_a_board.value_or(1));
  const std::int64_t cores = std::min<std::int64_t>(all_sockets * in_a_socket.value_or(1), most_cores_in_a_host);
  const std::int64_t threads = cores * pairs.count("threadspercore").value_or(1);
  const auto procs = pairs.count("procs");
  const auto cpus = pairs.count("cpus");
  model.set(Fact::slots, cpus.value_or(procs.value_or(threads)), line,
            cpus || procs ? "CPUs" : "sockets x cores x threads");
  if (sockets || on_a_board) model.set(Fact::sockets, all_sockets, line, "Sockets");
  if (in_a_socket) model.set(Fact::cores, cores, line, "CoresPerSocket");
  if (in_a_socket) model.set(Fact::threads, threads, line, "ThreadsPerCore");
  model.set_count(Fact::memory, pairs.text("realmemory"), line, "RealMemory");
  std::string gpu_model;
  model.set_count(Fact::gpus, std::to_string(gpus_in_gres(pairs.text("gres"), &gpu_model)), line, "Gres");
  if (!gpu_model.empty()) model.set(Fact::gpu_model, gpu_model, line, "Gres");
  for (const std::string& name : *names) {
    ListedHost& host = draft.hosts.at(name, line);
    for (const auto& [fact, given] : model.facts) host.facts[fact] = given;
  }
}

void read_partition(Pairs& pairs, const SiteLine& line, Draft& draft) {
  const std::string name = pairs.text("partitionname");
  const Draft::Table table{"queues", name};
  const auto both = pairs.take("priority");
  const auto tier = pairs.take("prioritytier");
  draft.assume(table, "priority", scalar("1"), "Slurm's default tier");
  if (tier || both) draft.read(table, "priority", scalar((tier ? tier : both)->value), line);
  if (const auto nodes = pairs.take("nodes")) draft.read_hosts(table, "hosts", nodes->value, line);
  if (const auto limit = parse_time_span(pairs.text("maxtime")))
    draft.read(table, "max_runtime", text_setting(fmt::format("{}m", to_seconds(*limit) / 60)), line);
  const auto factor = pairs.take("priorityjobfactor");
  if (!factor && !both) return;
  draft.after_pools.emplace_back([=, &draft] {
    if (draft.has({"priority"}, "priority_weight_partition"))
      draft.read({"priority", "partitions"}, name, scalar((factor ? factor : both)->value), line);
  });
}

// A scenario has these under Slurm's own names.
void carry_over(Pairs& pairs, const std::string& table, std::string_view keys, Draft& draft) {
  for (const std::string_view key : split(keys, " ")) {
    std::string in_slurm(key);
    std::erase(in_slurm, '_');
    const auto pair = pairs.take(in_slurm);
    if (!pair) continue;
    const auto flag = parse_number(pair->value) ? std::nullopt : parse_boolean(pair->value);
    draft.read({table}, key, flag ? Setting(*flag, {}) : scalar(pair->value), pair->line);
  }
}

void read_priority(Pairs& pairs, Draft& draft) {
  const auto type = pairs.take("prioritytype");
  if (!type) return;
  const bool is_multifactor = type->value.ends_with("multifactor");
  draft.read({"priority"}, "policy", text_setting(is_multifactor ? "slurm" : "fifo"), type->line);
  if (!is_multifactor) return;
  carry_over(pairs, "priority",
             "priority_decay_half_life priority_calc_period priority_max_age priority_favor_small "
             "priority_weight_fairshare priority_weight_age "
             "priority_weight_job_size priority_weight_partition priority_weight_qos priority_weight_assoc",
             draft);
  draft.assume({"priority"}, "priority_weight_fairshare", scalar("0"), "as in Slurm");
  draft.assume({"priority"}, "priority_calc_period", scalar("5"), "as in Slurm");
  const Pair weights = pairs.take("priorityweighttres").value_or(Pair{});
  for (std::string_view item : split(weights.value, ",")) {
    const std::string name = to_lower(take_until(item, "="));
    draft.read({"priority", "priority_weight_tres"}, name == "gres/gpu" ? "gpu" : name, scalar(item), weights.line);
  }
  const Pair flags = pairs.take("priorityflags").value_or(Pair{});
  for (const std::string_view spelled : split(flags.value, ",")) {
    const std::string flag = to_lower(spelled);
    if (flag == "no_fair_tree" || flag == "fair_tree") {
      draft.read({"priority"}, "algorithm", text_setting(flag == "fair_tree" ? flag : "classic"), flags.line);
    } else if (flag == "small_relative_to_time") {
      draft.read({"priority"}, flag, scalar("true"), flags.line);
    } else {
      draft.leave_out(flags.line, fmt::format("PriorityFlags={}", spelled));
    }
  }
}

void read_cluster(Pairs& pairs, Draft& draft) {
  read_priority(pairs, draft);
  if (const auto type = pairs.take("schedulertype")) {
    const bool backfills = type->value.ends_with("backfill");
    draft.read({"backfill"}, "policy", text_setting(backfills ? "easy" : "none"), type->line,
               backfills ? "Slurm reserves for more jobs, as the slower conservative does" : "");
  }
  if (const auto type = pairs.take("selecttype"); type && type->value.ends_with("linear"))
    draft.read({"applications", "default", "request"}, "exclusive", scalar("true"), type->line);
  const Pair licences = pairs.take("licenses").value_or(Pair{});
  for (std::string_view item : split(licences.value, ",")) {
    const std::string_view name = take_until(item, ":");
    draft.read({"resources"}, name, scalar(item.empty() ? "1" : item), licences.line);
  }
  const auto idle = pairs.take("suspendtime");
  if (!idle || !(parse_number(idle->value) >= 0)) return;
  draft.read({"sleep"}, "policy", text_setting("slurm"), idle->line);
  draft.read({"sleep"}, "suspend_time", scalar(idle->value), idle->line);
  carry_over(pairs, "sleep", "suspend_timeout suspend_rate resume_rate suspend_exc_nodes", draft);
}

// Before any is made.
void require_few_nodes(std::span<const SiteLine> statements) {
  std::int64_t count = 0;
  for (const SiteLine& line : statements) {
    Pairs pairs;
    pairs.add(line);
    count += count_host_list(pairs.text("nodename"));
    require_few_named_hosts(count, line.place(), "NodeName, with the lines before it,");
  }
}

void read_config(const SiteText& text, Draft& draft) {
  const std::vector<SiteLine> statements = text.statements();
  require_few_nodes(statements);
  Pairs cluster;
  std::map<std::string, Pairs> defaults;
  for (const SiteLine& line : statements) {
    std::string_view name = line.text;
    const std::string key = to_lower(trim(take_until(name, "=")));
    name = trim(name);
    name = take_until(name, " \t");
    if (key == "nodeset") {
      Pairs set;
      set.add(line);
      draft.hosts.groups[std::string(name)] = set.text("nodes");
    } else if (key != "nodename" && key != "partitionname") {
      cluster.add(line);
    } else if (to_lower(name) == "default") {
      defaults[key].add(line);
    } else {
      Pairs pairs = defaults[key];
      pairs.add(line);
      (key == "nodename" ? read_nodes : read_partition)(pairs, line, draft);
      pairs.leave_out_the_rest(draft);
    }
  }
  read_cluster(cluster, draft);
  cluster.leave_out_the_rest(draft);
}

bool opens_config(std::span<const std::string_view> words) {
  constexpr std::array<std::string_view, 7> keys{"clustername",   "slurmctldhost", "controlmachine", "nodename",
                                                 "partitionname", "prioritytype",  "schedulertype"};
  std::string_view first = words.front();
  return std::ranges::count(keys, to_lower(take_until(first, "="))) > 0 &&
         (!first.empty() || (words.size() > 1 && words[1].starts_with('=')));
}

}  // namespace
}  // namespace joulesim::slurm

const joulesim::SiteFileKind joulesim::slurm_conf_kind{"Slurm's configuration", "--config", slurm::opens_config,
                                                       slurm::read_config};
