#include "sim/inside/neighbours.hpp"

#include <algorithm>

namespace joulesim {
namespace {

// Sums of demands carry rounding, and a node that is exactly full slows nobody.
double pace_of(double capacity, double demand) { return demand > capacity * (1 + 1e-12) ? capacity / demand : 1; }

}  // namespace

// Its demand falls on the nodes that have its memory or, if it has none, its cores.
void Neighbours::move_in(Tenant& tenant, const Run& run, std::size_t slice) const {
  tenant.run = &run;
  tenant.slice = slice;
  tenant.remote = 0;
  const Slice& own = tenant.own();
  const Parts& parts = *own.held.parts();
  std::vector<double>& shares = tenant.node_demand;
  shares.assign(static_cast<std::size_t>(cluster_.pool(own.pool).numa_nodes), 0);
  for (const HostCell& cell : cluster_.topology(own.pool).cells()) {
    shares[cell.node] += static_cast<double>(parts.computing.count(cell.cores)) / own.cores;
  }
  for (std::size_t node = 0; node < parts.memory.size(); ++node) {
    const double share = parts.memory[node] / own.held.memory;
    const auto beyond = static_cast<double>(own.held.memory.value) * (share - shares[node]);
    if (beyond <= own.cores && beyond >= -own.cores) continue;  // Bytes that did not divide evenly.
    tenant.remote += std::max(0.0, share - shares[node]);
    shares[node] = share;
  }
  const double demand = speed_.application(run.job).bandwidth.value * own.cores;
  for (double& share : shares) share *= demand;
  if (demand == 0 || cluster_.pool(own.pool).memory_bandwidth == Bandwidth{}) shares.clear();
}

void Neighbours::settle(std::span<Tenant* const> tenants) {
  if (tenants.empty()) return;
  const PoolId id = tenants.front()->own().pool;
  const Pool& pool = cluster_.pool(id);
  node_demand_.assign(static_cast<std::size_t>(pool.numa_nodes), 0);
  gpu_demand_.assign(static_cast<std::size_t>(pool.gpus.value_or(0)), {});
  cell_frequency_.assign(pool.dvfs_domain == Unit::core ? 0 : cluster_.topology(id).cells().size(), {});
  for (const Tenant* tenant : tenants) add_demand(*tenant);
  for (Tenant* tenant : tenants) {
    tenant->asked = tenant->own().level.frequency;
    tenant->suspended = tenant->run->suspended;
    tenant->stops = tenant->run->stops;
    tenant->lot = {.memory_pace = memory_pace(*tenant)};
    share_gpus(*tenant);
    lift(*tenant);
  }
}

void Neighbours::add_demand(const Tenant& tenant) {
  const Slice& own = tenant.own();
  const Parts& parts = *own.held.parts();
  const bool computes = !tenant.run->suspended;
  const bool holds = !tenant.run->staged && !tenant.run->is_stopped_by(Stop::preempted);
  for (std::size_t gpu = 0; gpu < parts.gpus.size(); ++gpu) {
    if (!parts.gpus[gpu].is_shared()) continue;
    const double load = speed_.application(tenant.run->job).gpu_load;
    if (holds) gpu_demand_[gpu].holding += load;
    if (computes) gpu_demand_[gpu].computing += load;
  }
  if (!computes) return;
  for (std::size_t node = 0; node < tenant.node_demand.size(); ++node) node_demand_[node] += tenant.node_demand[node];
  if (cell_frequency_.empty()) return;
  const Topology& topology = cluster_.topology(own.pool);
  for (const std::size_t cell :
       topology.around(cluster_.pool(own.pool).dvfs_domain, topology.cells_of(parts.computing))) {
    cell_frequency_[cell] = std::max(cell_frequency_[cell], own.level.frequency);
  }
}

double Neighbours::memory_pace(const Tenant& tenant) const {
  const Pool& pool = cluster_.pool(tenant.own().pool);
  double pace = 1;
  for (std::size_t node = 0; node < tenant.node_demand.size(); ++node) {
    if (tenant.node_demand[node] > 0) pace = std::min(pace, pace_of(pool.memory_bandwidth.value, node_demand_[node]));
  }
  return pace / (1 + pool.remote_memory_penalty * tenant.remote);
}

// Jobs on one GPU get its time, and pay for its idle power, in proportion to what they ask.
void Neighbours::share_gpus(Tenant& tenant) const {
  const std::vector<GpuPart>& parts = tenant.own().held.parts()->gpus;
  if (parts.empty()) return;
  const double load = speed_.application(tenant.run->job).gpu_load;
  Tenant::Lot& lot = tenant.lot;
  double busy = 0;
  for (std::size_t gpu = 0; gpu < parts.size(); ++gpu) {
    const bool shared = parts[gpu].is_shared();
    const double pace = shared ? pace_of(1, gpu_demand_[gpu].computing) : 1;
    lot.gpu_pace = std::min(lot.gpu_pace, pace);
    lot.use.gpus_held += shared ? load / std::max(load, gpu_demand_[gpu].holding) : parts[gpu].fraction();
    busy += parts[gpu].fraction() * pace;
  }
  lot.use.gpus_busy = busy * load;
}

// Each core draws by its own domain, and the job goes by its slowest.
void Neighbours::lift(Tenant& tenant) const {
  const Slice& own = tenant.own();
  const JobId job = tenant.run->job;
  const Pool& pool = cluster_.pool(own.pool);
  Tenant::Lot& lot = tenant.lot;
  Watts load = speed_.full_load(job, own.pool, own.level);
  lot.stretch = speed_.stretch(job, own.pool, own.level, own.gpu_level);

  double slowest = 0;
  Watts lifted_load;
  std::int64_t khz = 0;
  const std::span<const HostCell> cells = cluster_.topology(own.pool).cells();
  for (std::size_t cell = 0; cell < cell_frequency_.size(); ++cell) {
    const std::int32_t cores = own.held.parts()->computing.count(cells[cell].cores);
    if (cores == 0) continue;
    const Level& level = *pool.level_at(std::max(cell_frequency_[cell], own.level.frequency));
    slowest = std::max(slowest, speed_.stretch(job, own.pool, level, own.gpu_level));
    lifted_load += speed_.full_load(job, own.pool, level) * cores;
    khz += std::int64_t{level.frequency.value} * cores;
  }
  if (khz > std::int64_t{own.level.frequency.value} * own.cores) {
    lot.stretch = slowest;
    lot.use.lifted = Frequency{static_cast<std::int32_t>(khz / own.cores)};
    load = lifted_load / own.cores;
  }
  lot.use.dynamic = dynamic_power(pool, own, load, lot.use.gpus_busy);
}

}  // namespace joulesim
