// The limits of Slurm's QOS and associations on running jobs, as quotas. For each limit, the first that is set holds:
// that of the partition's QOS, of the job's QOS, or of the association.
#include <fmt/core.h>

#include <algorithm>

#include "text/parse.hpp"
#include "workloads/slurm/accounts.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

// One amount of one limit, such as the CPUs of GrpTRES.
struct Amount {
  std::string key;  // Of a quota, or the name of a licence.
  Setting most;
  SiteLine line;
};

struct Scope {
  std::string_view per;
  std::string_view jobs, tres, cpus, nodes;  // The keys that give its amounts. The last two are from before 15.08.
};

constexpr Scope for_all{"all", "grpjobs", "grptres", "grpcpus", "grpnodes"};
constexpr Scope for_each_user{"user", "maxjobspu maxjobsperuser maxjobs", "maxtrespu maxtresperuser", "maxcpuspu",
                              "maxnodespu"};
constexpr Scope for_each_account{"account", "maxjobspa maxjobsperaccount", "maxtrespa maxtresperaccount"};

std::vector<Amount> take_amounts(KeyValues& holder, const Scope& scope, Draft& draft) {
  std::vector<Amount> amounts;
  const auto add = [&](const std::string& key, std::string_view text, const SiteLine& line) {
    if (text == "-1") return;  // That clears a limit.
    const auto size = key == "memory" ? parse_size(text, mebibyte) : std::nullopt;
    const auto count = parse_scaled(text, 1024);
    amounts.push_back(
        {key, size ? size_setting(*size) : scalar(count ? fmt::format("{}", *count) : std::string(text)), line});
  };
  for (const auto& [keys, key] : {std::pair{scope.jobs, "jobs"}, {scope.cpus, "cores"}, {scope.nodes, "hosts"}}) {
    if (const auto given = holder.take(keys)) add(key, given->value, given->line);
  }
  const KeyValue list = holder.take(scope.tres).value_or(KeyValue{});
  static const std::map<std::string_view, std::string> keys{
      {"cpu", "cores"}, {"node", "hosts"}, {"mem", "memory"}, {"gres/gpu", "gpus"}};
  for (std::string_view count : split(list.value, ",")) {
    const std::string_view name = take_until(count, "=");
    if (const auto known = keys.find(name); known != keys.end()) {
      add(known->second, count, list.line);
    } else if (name.starts_with("license/") && draft.has({"resources"}, name.substr(8))) {
      add(std::string(name), count, list.line);
    } else {
      draft.leave_out(list.line, fmt::format("{} of {}", list.key, name),
                      "That holds jobs back by an amount that is not counted here.");
    }
  }
  return amounts;
}

class LimitWriter {
 public:
  using Filters = std::map<std::string, std::vector<std::string>>;

  explicit LimitWriter(Draft& draft) : draft_(draft) {}

  // Call it for the strongest limits first. Those of one rank all hold.
  std::string write(const std::string& stem, const Scope& scope, const Amount& amount, const Filters& filters,
                    std::vector<std::string> overridden_by = {}) {
    const bool is_licence = amount.key.starts_with("license/");
    const Draft::Table table =
        draft_.new_table("quotas", fmt::format("{}_{}", stem, is_licence ? amount.key.substr(8) : amount.key));
    for (const auto& [key, names] : filters) draft_.read(table, key, list_setting(names), amount.line);
    const bool is_of_association = scope.per == "user" && stem.starts_with("assoc") && !filters.contains("accounts") &&
                                   !draft_.names_in_trace(&Owner::account).empty();
    draft_.read(table, "per", is_of_association ? list_setting({"user", "account"}) : text_setting(scope.per),
                amount.line);
    Setting most = amount.most;
    if (is_licence) (most = {}).set(amount.key.substr(8), amount.most);
    draft_.read(table, is_licence ? "resources" : amount.key, std::move(most), amount.line);
    const std::vector<std::string>& stronger = stronger_[{scope.per, amount.key}];
    overridden_by.insert(overridden_by.end(), stronger.begin(), stronger.end());
    if (!overridden_by.empty()) draft_.read(table, "overridden_by", list_setting(overridden_by), amount.line);
    of_this_rank_[{scope.per, amount.key}].push_back(table.back());
    return table.back();
  }

  void next_rank() {
    for (const auto& [key, names] : std::exchange(of_this_rank_, {}))
      stronger_[key].insert(stronger_[key].end(), names.begin(), names.end());
  }

 private:
  Draft& draft_;
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> stronger_, of_this_rank_;
};

std::vector<std::string> partitions_with(const std::string& qos, const Site& site) {
  std::vector<std::string> names;
  for (const KeyValues& partition : site.partitions) {
    if (to_lower(partition["qos"]) == qos) names.push_back(partition["partitionname"]);
  }
  return names;
}

// A partition's QOS comes before the job's, unless that has the flag OverPartQOS.
void write_qos_limits(Site& site, LimitWriter& writer, Draft& draft) {
  enum class Rank : std::uint8_t { over_partition, partition, job };
  const std::set<std::string_view> used = draft.names_in_trace(&Owner::qos);
  for (const Rank rank : {Rank::over_partition, Rank::partition, Rank::job}) {
    for (KeyValues qos : site.qos) {
      const std::string name = qos["name"];
      const bool comes_first =
          has_flag(qos["flags"], "overpartqos") || has_flag(qos["flags"], "override_partition_qos");
      const std::vector<std::string> partitions = partitions_with(name, site);
      const bool is_of_jobs = partitions.empty() || used.contains(name);
      const bool has_this_rank =
          rank == Rank::partition ? !partitions.empty() : is_of_jobs && comes_first == (rank == Rank::over_partition);
      if (!has_this_rank || has_flag(qos["flags"], "relative")) continue;
      const LimitWriter::Filters filters{rank == Rank::partition
                                             ? LimitWriter::Filters::value_type{"queues", partitions}
                                             : LimitWriter::Filters::value_type{"qos", {name}}};
      for (const Scope& scope : {for_all, for_each_user, for_each_account}) {
        for (const Amount& amount : take_amounts(qos, scope, draft))
          writer.write(fmt::format("qos_{}_{}", name, scope.per), scope, amount, filters);
      }
    }
    writer.next_rank();
  }
}

LimitWriter::Filters filters_of(const Association& association, const Draft& draft) {
  LimitWriter::Filters filters;
  if (!draft.names_in_trace(&Owner::account).empty()) filters["accounts"] = {association.account};
  if (!association.partition.empty()) filters["queues"] = {association.partition};
  return filters;
}

// A Grp limit holds for an association together with all below it.
void write_group_limits(Accounts& accounts, LimitWriter& writer, Draft& draft) {
  for (Association& holder : accounts.all) {
    const std::vector<Amount> amounts = take_amounts(holder.values, for_all, draft);
    if (amounts.empty()) continue;
    LimitWriter::Filters filters;
    if (!holder.user.empty()) {
      filters = filters_of(holder, draft);
      filters["users"] = {holder.user};
    }
    for (const Association& other : accounts.all) {
      if (!holder.user.empty() || holder.account == "root" || !other.user.empty()) continue;
      if (&other == &holder || std::ranges::count(accounts.ancestors_of(other), &holder) > 0)
        filters["accounts"].push_back(other.account);
    }
    for (const Amount& amount : amounts)
      writer.write("assoc_" + (holder.user.empty() ? holder.account : holder.user), for_all, amount, filters);
  }
}

// MaxJobs holds for each user's association, which inherits it from the nearest account that has one.
void write_user_limits(const Accounts& accounts, LimitWriter& writer, Draft& draft) {
  struct Group {
    const KeyValue* limit = nullptr;
    const Association* any = nullptr;
    std::vector<std::string> users;
  };
  std::map<std::tuple<std::string, std::string, std::string>, Group> groups;  // By limit, account and partition.
  const KeyValue* usual = accounts.all.empty() ? nullptr : accounts.all.front().values.find("maxjobs");
  for (const Association& association : accounts.all) {
    if (association.user.empty()) continue;
    const KeyValue* limit = association.values.find("maxjobs");
    for (const Association* account : accounts.ancestors_of(association))
      limit = limit != nullptr ? limit : account->values.find("maxjobs");
    if (limit == nullptr || limit->value == "-1" || (usual != nullptr && limit->value == usual->value)) continue;
    groups.try_emplace({limit->value, association.account, association.partition}, Group{limit, &association})
        .first->second.users.push_back(association.user);
  }
  std::vector<std::string> exceptions;
  for (const auto& [key, group] : groups) {
    LimitWriter::Filters filters = filters_of(*group.any, draft);
    filters["users"] = group.users;
    exceptions.push_back(writer.write("assoc_" + (group.users.size() == 1 ? group.users.front() : group.any->account),
                                      for_each_user, {"jobs", scalar(group.limit->value), group.limit->line}, filters));
  }
  if (usual != nullptr && usual->value != "-1")
    writer.write("assoc", for_each_user, {"jobs", scalar(usual->value), usual->line}, {}, exceptions);
}

}  // namespace

void write_limits(Site& site, Accounts& accounts, Draft& draft) {
  const KeyValue enforced = site.settings.take("accountingstorageenforce").value_or(KeyValue{});
  const bool has_listings = !site.qos.empty() || !accounts.all.empty();
  if (site.has_configuration && !has_flag(enforced.value, "limits") && !has_flag(enforced.value, "safe") &&
      !has_flag(enforced.value, "all") && enforced.value != "2")
    return has_listings
               ? draft.mention(
                     {site.settings.line().file},
                     "any limits of QOS and associations, since AccountingStorageEnforce does not enforce them")
               : void();
  if (site.has_configuration && site.qos.empty())
    draft.leave_out(enforced.line, "the QOS limits that AccountingStorageEnforce enforces",
                    "They hold jobs back. Add the output of sacctmgr -P show qos.");
  if (site.has_configuration && std::ranges::none_of(site.associations, [](const KeyValues& row) {
        return row.find("rawshares rawusage normshares") == nullptr;
      }))
    draft.leave_out(enforced.line, "the association limits that AccountingStorageEnforce enforces",
                    "They hold jobs back. Add the output of sacctmgr dump.");
  LimitWriter writer(draft);
  write_qos_limits(site, writer, draft);
  write_group_limits(accounts, writer, draft);
  write_user_limits(accounts, writer, draft);
  for (const Association& association : accounts.all) association.values.leave_out_the_rest(catalog_of_limits, draft);
  for (const KeyValues& qos : site.qos) {
    qos.leave_out_the_rest(catalog_of_limits, draft);
    const std::string flags = qos["flags"];
    for (const std::string_view flag : split(flags, ","))
      catalog_of_limits.leave_out({std::string(flag), "yes", qos.line()}, draft);
  }
}

}  // namespace joulesim::slurm
