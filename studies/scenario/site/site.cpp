#include "studies/scenario/site/site.hpp"

#include <algorithm>
#include <set>

#include "models/cluster/host_choice.hpp"
#include "models/text/limits.hpp"
#include "models/text/strings.hpp"
#include "studies/scenario/site/events.hpp"
#include "studies/scenario/site/pool_rules.hpp"

namespace joulesim {
namespace {

HostGroup read_group(const Setting& table, const Cluster& cluster) {
  table.allow_only({"hosts", "condense"});
  if (std::ranges::count(cluster.groups(), table.key(), &HostGroup::name) +
          std::ranges::count(cluster.pools(), table.key(), &Pool::name) >
      0)
    table.fail("has the name of a pool or of another group", "Give it one of its own.");
  const Setting* condense = table.find("condense");
  return {.name = table.key(),
          .hosts = list_hosts(table.require("hosts", R"("n[1-16]")"), cluster),
          .condensed = condense != nullptr && condense->as_boolean()};
}

FailurePlan read_failures(const Setting& table, const Cluster& cluster) {
  table.allow_only({"mtbf", "repair", "hosts", "jobs"});
  const Setting* hosts = table.find("hosts");
  return {list_hosts(hosts != nullptr ? *hosts : Setting(std::string("all"), {}), cluster),
          as_period(table.require("mtbf", R"("365d")")), as_period(table.require("repair", R"("8h")")),
          read_fate(table)};
}

SharedResource read_resource(const Setting& table, Cluster& cluster) {
  constexpr double largest_count = 1e12;
  if (table.key().find_first_of(" ,;=/") != std::string::npos)
    table.fail("has a name that no job could ask for", "Use letters and digits.");
  SharedResource resource{.name = table.key()};
  if (!table.is<Setting::Table>()) {
    resource.count = table.as_number(0, largest_count);
    return resource;
  }
  table.allow_only({"count", "names", "hosts", "on_each_host", "per"});
  if (const Setting* names = table.find("names")) {
    if (table.find("count") != nullptr) names->fail("cannot go with count", "Leave out one of the two.");
    for (const Setting& name : names->items()) resource.names.push_back(name.as_text());
    resource.count = static_cast<double>(resource.names.size());
  } else {
    resource.count = table.require("count", "10").as_number(0, largest_count);
  }
  if (const Setting* hosts = table.find("hosts")) resource.hosts = cluster.add_host_set(choose_hosts(*hosts, cluster));
  if (const Setting* each = table.find("on_each_host")) resource.on_each_host = each->as_boolean();
  if (const Setting* per = table.find("per")) resource.per = per->as_enum<SharedResource::Per>({"job", "slot", "host"});
  return resource;
}

}  // namespace

void read_host_groups(const Setting& scenario, Cluster& cluster) {
  if (const Setting* tables = scenario.find("host_groups")) {
    Allowance hosts(50'000'000, tables->origin().where, "the host groups have over 50,000,000 members in all",
                    "Give fewer groups.");
    for (const Setting& table : tables->members()) {
      cluster.add_group(read_group(table, cluster));
      hosts.spend(std::ssize(cluster.groups().back().hosts));
    }
  }
  const Setting* tables = scenario.find("compute_units");
  if (tables == nullptr) return;
  std::set<HostId> seen;
  for (const Setting& table : tables->members()) {
    HostGroup unit = read_group(table, cluster);
    unit.is_compute_unit = true;
    for (const HostId host : unit.hosts) {
      if (!seen.insert(host).second)
        table.fail("has " + quote(cluster.host_name(host)) + ", which another unit has too", "Name each host once.");
    }
    cluster.add_group(std::move(unit));
  }
}

SitePlan read_site_plan(const Setting& scenario, Cluster& cluster, const JobList& jobs, const TimeZone& zone) {
  SitePlan plan;
  if (const Setting* list = scenario.find("events")) plan.events = read_events(*list, cluster, jobs, zone);
  if (const Setting* table = scenario.find("failures")) plan.failures = read_failures(*table, cluster);
  if (const Setting* tables = scenario.find("resources")) {
    for (const Setting& table : tables->members()) plan.resources.push_back(read_resource(table, cluster));
  }
  return plan;
}

}  // namespace joulesim
