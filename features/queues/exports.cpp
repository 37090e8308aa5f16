#include "features/queues/exports.hpp"

#include "models/cluster/host_choice.hpp"
#include "scenario/workload.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

void require_no_overlap(const Setting& table, const SlotExport& own, const Cluster& cluster, const QueueRules& rules) {
  for (const SlotExport& other : rules.exports) {
    if (other.to <= own.from || own.to <= other.from) continue;
    for (const HostId host : cluster.hosts()) {
      if (is_among(host, cluster.host_set(own.hosts)) && is_among(host, cluster.host_set(other.hosts)))
        table.fail("exports slots of " + quote(cluster.host_name(host)) + " while another does",
                   "Give one export with their sum.");
    }
  }
}

void add_quotas(const SlotExport& own, Cluster& cluster, QueueRules& rules) {
  for (const PoolId pool : cluster.pools().ids()) {
    IdVector<HostId, std::uint8_t> holds(cluster.hosts().size());
    for (const HostId host : cluster.hosts(pool)) holds[host] = is_among(host, cluster.host_set(own.hosts)) ? 1 : 0;
    if (std::ranges::count(holds, 1) == 0) continue;
    const double left = std::max(0, cluster.capacity(pool).cores - own.slots);
    rules.quotas.push_back({.name = "export to " + own.cluster,
                            .per_host = true,
                            .hosts = cluster.add_host_set(std::move(holds)),
                            .from = own.from,
                            .to = own.to,
                            .limits = {{Quota::Counts::cores, left}}});
  }
}

}  // namespace

void read_exports(const Setting& list, Cluster& cluster, const TimeZone& zone, Time first_submit, QueueRules& rules) {
  for (const Setting& table : list.items()) {
    table.allow_only({"cluster", "hosts", "slots", "from", "to"});
    SlotExport own{table.require("cluster", R"("physics")").as_text(),
                   cluster.add_host_set(choose_hosts(table.require("hosts", R"("n[1-4]")"), cluster)),
                   most_cores_in_a_host};
    if (const Setting* slots = table.find("slots")) own.slots = slots->as_count(1, most_cores_in_a_host);
    if (const Setting* from = table.find("from")) own.from = as_time(*from, zone, first_submit);
    if (const Setting* to = table.find("to")) {
      own.to = as_time(*to, zone, first_submit);
      if (own.to <= own.from) to->fail("is not after from", "Give a later time.");
    }
    require_no_overlap(table, own, cluster, rules);
    add_quotas(own, cluster, rules);
    rules.exports.push_back(std::move(own));
  }
}

}  // namespace joulesim
