#include "sim/simgrid/audit.hpp"

#include <fmt/format.h>
#include <simgrid/plugins/energy.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Exec.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <span>
#include <vector>

#include "sim/simgrid/clock.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {
namespace {

namespace s4u = simgrid::s4u;

// The share of a busy core's dynamic power that the job draws.
double activity_of(const AllocationRecord& allocation, const Cluster& cluster, const SpeedModel& speed) {
  const PoolId pool = cluster.pool_of(allocation.hosts.first);
  const Level& level = *cluster.pool(pool).level_at(allocation.frequency);
  const Watts load = speed.full_load(allocation.job, pool, level);
  return load == Watts{} ? 0 : load / (level.busy - cluster.pool(pool).idle);
}

// The plugin knows one pstate a host, and no GPUs.
std::string find_obstacle(const Cluster& cluster, const SpeedModel& speed, const Records& records) {
  if (!records.steady) return "jobs change pace or are requeued";
  const auto gpus_draw_power = [](const Pool& pool) { return pool.gpus.value_or(0) > 0 && pool.gpu.busy > Watts{}; };
  if (std::ranges::any_of(cluster.pools(), gpus_draw_power)) return "hosts have GPUs";
  struct Use {
    Frequency frequency;
    Time until = Time::min();
  };
  IdVector<HostId, Use> uses(cluster.hosts().size());
  for (const AllocationRecord& allocation : records.allocations) {
    const JobRecord& job = records.jobs[allocation.job];
    if (job.start == job.end) continue;
    if (activity_of(allocation, cluster, speed) > 1 + 1e-12)
      return "a measured table draws more than its pool's busy_watts";
    for (const HostId host : allocation.hosts) {
      Use& use = uses[host];
      if (use.until > job.start && use.frequency != allocation.frequency)
        return "jobs share a host at unlike frequencies";
      use = {allocation.frequency, std::max(use.until, job.end)};
    }
  }
  return {};
}

// A host is one processor with the speed of all its cores, and a job is bounded to its share of that. The plugin's
// load is then what the power model calls activity x busy cores / cores, and an overbooked host runs late.
double flops_a_second(Frequency frequency, double cores) { return frequency.value * 1e3 * cores; }

// Each wattage that a host has while it is not on is one more pstate, after those of its frequencies.
using OffStates = std::map<Watts, unsigned long>;

OffStates off_states_in(const Records& records) {
  OffStates states;
  for (const HostStateRecord& row : records.host_states) {
    if (!HostState{row.mode}.is_on()) states[row.power];
  }
  unsigned long number = 0;
  for (auto& [watts, pstate] : states) pstate = number++;
  return states;
}

void enter(const HostStateRecord& row, const OffStates& off_states, const Cluster& cluster,
           const IdVector<HostId, s4u::Host*>& hosts) {
  const std::size_t levels = cluster.pool(cluster.pool_of(row.hosts.first)).levels.size();
  for (const HostId id : row.hosts) {
    if (!HostState{row.mode}.is_on()) {
      hosts[id]->set_pstate(levels + off_states.at(row.power));
    } else if (hosts[id]->get_pstate() >= levels) {
      hosts[id]->set_pstate(0);
    }
  }
}

IdVector<HostId, s4u::Host*> build_platform(const Cluster& cluster, const OffStates& off_states, s4u::NetZone* zone) {
  IdVector<HostId, s4u::Host*> hosts;
  for (const Pool& pool : cluster.pools()) {
    std::vector<double> speeds;
    std::vector<std::string> watts;
    for (const Level& level : pool.levels) {
      speeds.push_back(flops_a_second(level.frequency, pool.cores));
      watts.push_back(fmt::format("{0}:{0}:{1}", pool.idle.value, level.busy.value));
    }
    for (const auto& [power, pstate] : off_states) {
      speeds.push_back(speeds.back());
      watts.push_back(fmt::format("{0}:{0}:{0}", power.value));
    }
    for (std::int32_t i = 0; i < pool.count; ++i) {
      s4u::Host* host = zone->create_host(std::to_string(hosts.size()), speeds);
      hosts.add(host->set_property("wattage_per_state", fmt::to_string(fmt::join(watts, ",")))->seal());
    }
  }
  zone->seal();
  return hosts;
}

Joules measure(const Cluster& cluster, const SpeedModel& speed, const Records& records) {
  const Clock clock(records.first_submit);
  sg_host_energy_plugin_init();
  const OffStates off_states = off_states_in(records);
  const IdVector<HostId, s4u::Host*> hosts = build_platform(cluster, off_states, clock.engine().get_netzone_root());
  std::span changes(records.host_states);
  const auto go_on_to = [&](Time time) {
    for (; !changes.empty() && changes.front().time <= time; changes = changes.subspan(1)) {
      s4u::this_actor::sleep_until(clock.date_of(changes.front().time));
      enter(changes.front(), off_states, cluster, hosts);
    }
    s4u::this_actor::sleep_until(clock.date_of(time));
  };
  Joules total;
  s4u::Actor::create("replay", hosts.front(), [&] {
    for (const AllocationRecord& allocation : records.allocations) {
      const JobRecord& job = records.jobs[allocation.job];
      const double rate =
          flops_a_second(allocation.frequency, allocation.cores * activity_of(allocation, cluster, speed));
      if (job.start == job.end || rate == 0) continue;
      const Pool& pool = cluster.pool(cluster.pool_of(allocation.hosts.first));
      const auto pstate = static_cast<unsigned long>(pool.level_at(allocation.frequency) - pool.levels.data());
      go_on_to(job.start);
      for (const HostId id : allocation.hosts) {
        if (hosts[id]->get_pstate() != pstate) hosts[id]->set_pstate(pstate);
        const double flops = rate * to_seconds(job.end - job.start);
        s4u::Exec::init()->set_flops_amount(flops)->set_bound(rate)->set_host(hosts[id])->vetoable_start();
      }
    }
    go_on_to(records.last_end);
    for (const s4u::Host* host : hosts) total += Joules{sg_host_get_consumed_energy(host)};
  });
  clock.engine().run();
  return total;
}

}  // namespace

std::optional<double> Audit::relative_difference() const {
  if (!simgrid) return std::nullopt;
  return *simgrid == ledger ? 0 : std::abs((*simgrid - ledger).value) / std::max(*simgrid, ledger).value;
}

Audit audit(const SimulationInput& input, const Records& records) {
  const SpeedModel speed(input.cluster, input.workload, input.applications, input.policies);
  Audit result{.ledger = records.energy.total(), .obstacle = find_obstacle(input.cluster, speed, records)};
  if (result.obstacle.empty()) result.simgrid = measure(input.cluster, speed, records);
  return result;
}

}  // namespace joulesim
