#include "features/queues/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/cluster/host_choice.hpp"
#include "text/strings.hpp"
#include "workloads/transforms/routing.hpp"

namespace joulesim {
namespace {

Queue read_queue(const Setting& table) {
  // [queues.all.q] is a table within a table.
  if (table.is<Setting::Table>() && table.find("q") != nullptr)
    table.fail("has a name with a dot", fmt::format(R"(Put it in quotes: queues."{}.q".)", table.key()));
  table.allow_only({"priority", "hosts", "max_runtime", "min_cores", "max_cores", "users", "groups", "projects",
                    "preempts", "preempt_by"});
  Queue queue{.name = table.key(), .owners = OwnerPatterns(table)};
  if (const Setting* list = table.find("preempts")) {
    for (const Setting& item : list->items()) queue.preempts.push_back(item.as_text());
  }
  if (const Setting* value = table.find("preempt_by")) {
    std::ignore = table.require("preempts", R"(["low"])");
    queue.preempts_by_requeue = value->as_enum<int>({"suspend", "requeue"}) == 1;
  }
  if (const Setting* value = table.find("priority")) queue.priority = value->as_count(-1'000'000, 1'000'000);
  if (const Setting* value = table.find("min_cores")) queue.min_cores = value->as_count(1, most_cores_in_a_job);
  if (const Setting* value = table.find("max_cores"))
    queue.max_cores = value->as_count(queue.min_cores, most_cores_in_a_job);
  if (const Setting* value = table.find("max_runtime")) {
    queue.max_runtime = value->as_duration();
    if (queue.max_runtime == Duration{}) value->fail("cannot be 0", "Leave it out, or give a longer one.");
  }
  return queue;
}

std::vector<Name Owner::*> read_per(const Setting& list) {
  constexpr std::array<std::string_view, 5> words{"user", "group", "project", "queue", "all"};
  constexpr std::array fields{&Owner::user, &Owner::group, &Owner::project, &Owner::queue};
  std::vector<Name Owner::*> per;
  for (const Setting& item : list.items()) {
    if (const std::size_t word = item.as_choice(words); word < fields.size()) per.push_back(fields[word]);
  }
  return per;
}

Quota read_quota(const Setting& table) {
  table.allow_only({"users", "groups", "projects", "queues", "per", "jobs", "cores", "gpus"});
  Quota quota{.name = table.key(), .owners = OwnerPatterns(table)};
  quota.per = quota.owners.fields();
  if (quota.per.empty()) quota.per = {&Owner::user};
  if (const Setting* per = table.find("per")) quota.per = read_per(*per);
  bool limits_something = false;
  for (const auto& [key, amount] :
       {std::pair{"jobs", &Load::jobs}, std::pair{"cores", &Load::cores}, std::pair{"gpus", &Load::gpus}}) {
    const Setting* value = table.find(key);
    if (value == nullptr) continue;
    quota.most.*amount = value->as_count(0, INT32_MAX);
    limits_something = true;
  }
  if (!limits_something) table.fail("limits nothing", "Give jobs, cores or gpus.");
  return quota;
}

void check_preemptions(const Setting& tables, const std::vector<Queue>& queues) {
  for (const Queue& queue : queues) {
    for (const std::string& name : queue.preempts) {
      const auto victim = std::ranges::find(queues, name, &Queue::name);
      if (victim != queues.end() && victim->priority < queue.priority) continue;
      tables.find(queue.name)
          ->find("preempts")
          ->fail("has " + quote(name) + ", which is no queue of lower priority",
                 "Give both queues a table with their priority.");
    }
  }
}

std::vector<PreemptionRule> preemptions_of(const std::vector<Queue>& queues, Names& names) {
  std::vector<PreemptionRule> rules;
  for (const Queue& queue : queues) {
    if (queue.preempts.empty()) continue;
    PreemptionRule& rule =
        rules.emplace_back(PreemptionRule{.queue = names.intern(queue.name), .requeues = queue.preempts_by_requeue});
    for (const std::string& name : queue.preempts) rule.victims.push_back(names.intern(name));
  }
  return rules;
}

}  // namespace

QueueConfig::QueueConfig(const Setting& scenario) {
  if (const Setting* tables = scenario.find("queues")) {
    for (const Setting& table : tables->members()) {
      queues_.push_back(read_queue(table));
      const Setting* hosts = table.find("hosts");
      if (hosts != nullptr && hosts->items().empty())
        hosts->fail("is empty", "Name some hosts, or leave it out for all.");
      hosts_.push_back(hosts != nullptr ? std::optional(*hosts) : std::nullopt);
    }
    check_preemptions(*tables, queues_);
  }
  if (const Setting* tables = scenario.find("quotas")) {
    for (const Setting& table : tables->members()) quotas_.push_back(read_quota(table));
  }
}

QueueRules QueueConfig::apply(JobList& jobs, Cluster& cluster, Notes& notes) const {
  std::vector<Queue> queues = queues_;
  std::vector<Owner> owners = jobs.owners;
  for (std::size_t at = 0; at < queues.size(); ++at) {
    if (hosts_[at]) queues[at].hosts = cluster.add_host_set(choose_hosts(*hosts_[at], cluster));
    queues[at].owners.review(jobs.owners, jobs.names, notes);
    owners.push_back({.queue = jobs.names.intern(queues[at].name)});
  }
  for (const Quota& quota : quotas_) quota.owners.review(owners, jobs.names, notes);
  if (queues.empty()) return {.quotas = quotas_};
  return {route_jobs(jobs, std::move(queues), cluster, notes), quotas_, preemptions_of(queues_, jobs.names)};
}

}  // namespace joulesim
