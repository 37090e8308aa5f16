#include "studies/site_features.hpp"

#include <algorithm>

#include "results/site_figures.hpp"
#include "sim/hosts/administrator.hpp"
#include "sim/hosts/cloud.hpp"
#include "sim/hosts/dispatch_window.hpp"
#include "sim/hosts/exit_rate.hpp"
#include "sim/hosts/failures.hpp"
#include "sim/site/host_gates.hpp"
#include "sim/site/maintenance.hpp"
#include "sim/site/preemption.hpp"
#include "sim/site/resource_gate.hpp"

namespace joulesim {
namespace {

bool any_pool(const Result& result, const auto& test) { return std::ranges::any_of(result.cluster.pools(), test); }

bool any_event(const Result& result, SiteEvent::Kind kind) {
  return std::ranges::count(result.plan.events, kind, &SiteEvent::kind) > 0;
}

void plug_in_processes(Result& result, Simulation& simulation) {
  const State& state = simulation.state();
  if (!result.plan.events.empty())
    simulation.add(std::make_unique<Administrator>(state, result.plan.events, result.site));
  if (result.plan.failures) simulation.add(std::make_unique<Failures>(state, *result.plan.failures, result.site));
  if (has_cloud(result)) simulation.add(std::make_unique<Cloud>(state, result.site));
  if (any_pool(result, [](const Pool& pool) { return pool.rules.exit_rate.has_value(); })) {
    simulation.add(std::make_unique<ExitRate>(state, simulation.speed(), result.site));
  }
  for (const PoolId pool : state.cluster.pools().ids()) {
    if (!state.cluster.pool(pool).rules.dispatch_window.always_open())
      simulation.add(std::make_unique<DispatchWindow>(state, pool));
  }
}

void plug_in_gates(Result& result, Simulation& simulation) {
  const State& state = simulation.state();
  const auto& requests = state.jobs.requests;
  if (any_event(result, SiteEvent::Kind::maintenance)) {
    simulation.add(
        std::make_unique<MaintenanceGate>(state, simulation.speed(), simulation.frequencies(), result.plan.events));
  }
  if (state.cluster.limits_users()) simulation.add(std::make_unique<UserSlotsGate>(state));
  if (any_pool(result, [](const Pool& pool) { return pool.rules.load.any(); }))
    simulation.add(std::make_unique<LoadGate>(state));
  if (state.cluster.has_compute_units() && std::ranges::any_of(requests, &Request::unit_exclusive))
    simulation.add(std::make_unique<UnitGate>(state));
  if (std::ranges::any_of(requests, [](const Request& request) { return request.attribute != Name{}; })) {
    simulation.add(std::make_unique<AttributeGate>(state, result.site));
  }
  if (!result.plan.resources.empty())
    simulation.add(std::make_unique<ResourceGate>(state, result.plan.resources, result.site));
  if (!result.queues.preemptions.empty())
    simulation.add(std::make_unique<Preemption>(state, result.queues.preemptions, result.site));
}

}  // namespace

void plug_in_site(Result& result, Simulation& simulation) {
  plug_in_processes(result, simulation);
  plug_in_gates(result, simulation);
}

}  // namespace joulesim
