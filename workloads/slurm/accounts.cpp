#include "workloads/slurm/accounts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "text/parse.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

constexpr std::size_t deepest_account = 50;

std::string own_cluster(const Site& site, Draft& draft) {
  std::map<std::string, std::size_t> sizes;
  for (const KeyValues& row : site.associations) ++sizes[to_lower(row["cluster"])];
  sizes.erase("");
  std::string named = to_lower(site.settings["clustername"]);
  if (sizes.contains(named) || sizes.empty()) return named;
  std::string largest = std::ranges::max_element(sizes, {}, [](const auto& any) { return any.second; })->first;
  if (sizes.size() > 1)
    draft.leave_out(site.associations.front().line(), "the associations of clusters other than " + largest,
                    "Give slurm.conf, whose ClusterName tells which is yours.");
  return largest;
}

Setting shares_of(const Association& association) {
  const std::string shares = to_lower(association.values["share fairshare rawshares"]);
  return shares == "parent" || shares == "2147483647" ? text_setting("parent") : scalar(shares.empty() ? "1" : shares);
}

class ShareTreeWriter {
 public:
  // A user who has left since is in the trace, and no longer in the listings.
  ShareTreeWriter(const Accounts& accounts, const JobList& jobs) {
    std::set<std::pair<std::string_view, std::string_view>> known;
    for (const Association& association : accounts.all) {
      const Association* parent = accounts.parent_of(association);
      const bool is_new = association.user.empty() || known.emplace(association.account, association.user).second;
      if (parent != nullptr && is_new) children_[parent->account].push_back(&association);
      known.emplace(association.account, "");
      known.emplace("", association.user);
    }
    for (const Owner& owner : jobs.owners) {
      const std::string_view account = jobs.names[owner.account];
      const std::string_view user = jobs.names[owner.user];
      const bool has_account = !account.empty() && known.contains({account, ""});
      if (!known.emplace(has_account ? account : "", user).second) continue;
      children_[has_account ? std::string(account) : "root"].push_back(
          &unlisted_.emplace_back(Association{.user = std::string(user)}));
    }
  }

  void write(Draft& draft) {
    for (const Association* child : children_["root"]) {
      const Draft::Table table{"priority", "shares"};
      if (!child->values.all().empty()) draft.read(table, name_of(*child), node_of(*child, 0), child->values.line());
      draft.assume(table, name_of(*child), node_of(*child, 0), "no listing has its shares");
    }
  }

 private:
  static const std::string& name_of(const Association& any) { return any.user.empty() ? any.account : any.user; }

  Setting node_of(const Association& association, std::size_t depth) {
    const auto below = children_.find(association.account);
    if (!association.user.empty() || below == children_.end() || depth == deepest_account)
      return shares_of(association);
    Setting children;
    for (const Association* child : below->second) children.set(name_of(*child), node_of(*child, depth + 1));
    Setting node;
    node.set("shares", shares_of(association));
    node.set("children", std::move(children));
    return node;
  }

  std::map<std::string, std::vector<const Association*>> children_;
  std::deque<Association> unlisted_;
};

// The usage that the trace's own jobs have at its end, by "ACCOUNT/USER", and by "/USER" if it has no accounts.
std::map<std::string, double> usage_of_trace(double decay, const Draft& draft) {
  const Workload& workload = draft.trace->workload;
  const JobList& jobs = workload.jobs;
  IdVector<OwnerId, double> by_owner(jobs.owners.size());
  for (const JobId job : jobs.all.ids()) {
    const double length = to_seconds(workload.recorded[job].runtime);
    const double age = to_seconds(draft.last_end - workload.recorded[job].start_or(jobs[job].submit)) - length;
    by_owner[jobs[job].owner] +=
        jobs.request(job).cores * (decay > 0 ? -std::expm1(-decay * length) / decay * std::exp(-decay * age) : length);
  }
  std::map<std::string, double> usage;
  for (const OwnerId owner : by_owner.ids())
    usage[fmt::format("{}/{}", jobs.names[jobs.owners[owner].account], jobs.names[jobs.owners[owner].user])] +=
        by_owner[owner];
  return usage;
}

// sshare is mostly run after the trace was recorded. Its usage then includes the trace's jobs, which must not count
// twice.
void write_usage(const Accounts& accounts, Draft& draft) {
  const auto half_life = draft.has({"priority"}, "priority_decay_half_life")
                             ? parse_time_span(draft.text({"priority"}, "priority_decay_half_life"))
                             : std::chrono::days{7};
  const double decay = half_life > Duration{} ? std::numbers::ln2 / to_seconds(*half_life) : 0;
  struct Usage {
    double listed = 0;
    double of_trace = 0;
    SiteLine line;
  };
  std::map<std::string, Usage> all;
  for (const Association& association : accounts.all) {
    const KeyValue* raw = association.values.find("rawusage");
    if (raw == nullptr || association.user.empty()) continue;
    Usage& usage = all[association.account + "/" + association.user];
    if (!std::ranges::all_of(raw->value, is_digit))
      throw InputError(raw->line.place(), "RawUsage cannot be " + quote(raw->value), "Give it in plain digits.");
    usage = {usage.listed + parse_number(raw->value).value_or(0), 0, raw->line};
  }
  std::map<std::string, double> of_trace = usage_of_trace(decay, draft);
  double whole = 0;
  double included = 0;
  for (auto& [name, usage] : all) {
    usage.of_trace = of_trace[name] + std::exchange(of_trace[name.substr(name.find('/'))], 0);
    whole += usage.of_trace;
    included += std::min(usage.of_trace, usage.listed);
  }
  const bool is_from_afterwards = included >= 0.8 * whole;
  const double growth = is_from_afterwards ? std::exp(decay * to_seconds(draft.last_end - draft.first_submit)) : 1;
  for (const auto& [name, usage] : all) {
    if (growth > 8) return draft.mention({usage.line.file}, "RawUsage, of which little is from before the trace");
    const double before = usage.listed - (is_from_afterwards ? usage.of_trace : 0);
    if (before < std::max(1.0, is_from_afterwards ? 0.1 * usage.of_trace : 0)) continue;
    draft.read({"priority", "usage"}, name, {std::llround(std::min(before * growth, 1e15)), {}}, usage.line,
               is_from_afterwards ? "less what the trace's jobs used" : "");
  }
}

// A weight without its table would do nothing.
void write_priorities(const Site& site, const Accounts& accounts, Draft& draft) {
  const auto is_weighted = [&](const char* weight) { return parse_number(draft.text({"priority"}, weight)) > 0; };
  if (is_weighted("priority_weight_qos")) {
    for (const KeyValues& qos : site.qos)
      draft.read({"priority", "qos"}, qos["name"], scalar(qos.find("priority") != nullptr ? qos["priority"] : "0"),
                 qos.line());
  }
  for (const Association& association : accounts.all) {
    const KeyValue* own = association.values.find("priority");
    if (own != nullptr && is_weighted("priority_weight_assoc"))
      draft.read({"priority", "associations"}, association.user.empty() ? association.account : association.user,
                 scalar(own->value), own->line);
  }
  const SiteLine from{site.settings.line().file};
  if (is_weighted("priority_weight_qos") && site.qos.empty())
    draft.leave_out(from, "PriorityWeightQOS",
                    "Each QOS would have a priority. Add the output of sacctmgr -P show qos.");
  if (accounts.all.empty() && (is_weighted("priority_weight_fairshare") || is_weighted("priority_weight_assoc")))
    draft.leave_out(from, "the accounts that PriorityWeightFairshare and PriorityWeightAssoc go by",
                    "All users have equal shares. Add the output of sshare -a -l -P.");
}

// An account without users most likely has other accounts under it.
void warn_of_missing_parents(const Accounts& accounts, Draft& draft) {
  std::set<std::string_view> with_users{"root"};
  for (const Association& association : accounts.all) {
    if (association.values.find("parentname") != nullptr) return;
    if (!association.user.empty()) with_users.insert(association.account);
  }
  for (const Association& association : accounts.all) {
    if (with_users.contains(association.account)) continue;
    draft.leave_out(
        {association.values.line().file}, "the accounts under " + association.account,
        "The listing does not show parents, so shares and limits do not nest. Add the output of sacctmgr dump.");
  }
}

}  // namespace

Accounts::Accounts(const Site& site, Draft& draft) {
  const std::string cluster = own_cluster(site, draft);
  for (const KeyValues& row : site.associations) {
    if (row.find("account") == nullptr || (row.find("cluster") != nullptr && to_lower(row["cluster"]) != cluster))
      continue;
    at("root", "", "");
    if (row.find("parentname") != nullptr) at(row["parentname"], "", "");
    at(row["account"], "", "");
    at(row["account"], row["user"], row["partition"]).values.add_all(row);
  }
}

Association& Accounts::at(const std::string& account, const std::string& user, const std::string& partition) {
  const auto [place, is_new] = places_.try_emplace({account, user, partition}, all.size());
  return is_new ? all.emplace_back(Association{account, user, partition}) : all[place->second];
}

const Association* Accounts::parent_of(const Association& association) const {
  if (association.user.empty() && association.account == "root") return nullptr;
  const std::string parent = association.user.empty() ? association.values["parentname"] : association.account;
  return &all[places_.at({parent.empty() ? "root" : parent, "", ""})];
}

std::vector<const Association*> Accounts::ancestors_of(const Association& association) const {
  std::vector<const Association*> ancestors;
  for (const Association* next = parent_of(association); next != nullptr && ancestors.size() < deepest_account;
       next = parent_of(*next))
    ancestors.push_back(next);
  return ancestors;
}

void write_accounts(Site& site, Draft& draft) {
  Accounts accounts(site, draft);
  warn_of_missing_parents(accounts, draft);
  const bool has_shares = std::ranges::any_of(
      accounts.all, [](const Association& any) { return any.values.find("share fairshare rawshares") != nullptr; });
  if (has_shares && !site.has_configuration)
    draft.assume({"priority"}, "policy", text_setting("slurm"),
                 "the shares are Slurm's; slurm.conf would tell the weights");
  if (draft.text({"priority"}, "policy") == "slurm") {
    write_priorities(site, accounts, draft);
    if (!accounts.all.empty()) ShareTreeWriter(accounts, draft.trace->workload.jobs).write(draft);
    write_usage(accounts, draft);
  }
  write_limits(site, accounts, draft);
}

}  // namespace joulesim::slurm
