#include "studies/inside.hpp"

#include <algorithm>

#include "studies/scenario/hardware/network.hpp"

namespace joulesim {
namespace {

bool any_pool(const Result& result, const auto& test) {
  return std::ranges::any_of(result.cluster.pools(), [&](const Pool& pool) { return pool.count > 0 && test(pool); });
}

bool any_wishes(const Result& result, const auto& test) {
  return std::ranges::any_of(result.workload.jobs.wishes, test);
}

bool any_application(const Result& result, Bandwidth Application::* rate) {
  return std::ranges::any_of(result.applications, [&](const Application& any) { return any.*rate > Bandwidth{}; });
}

bool limits_bandwidth(const Result& result) {
  return any_pool(result, [](const Pool& pool) { return pool.memory_bandwidth > Bandwidth{}; });
}

void warn_of_idle_settings(const Result& result, Notes& notes) {
  if (limits_bandwidth(result) != any_application(result, &Application::bandwidth)) {
    notes.warn(
        "Memory contention needs both a pool's memory_bandwidth and an application's bandwidth, so there is none.");
  }
  if (any_application(result, &Application::traffic) && !result.cluster.network()) {
    notes.warn("An application has traffic, but there is no [network] for it to cross.");
  }
  if (any_pool(result, [](const Pool& pool) { return pool.remote_memory_penalty > 0 && !pool.memory; })) {
    notes.warn("remote_memory_penalty has no effect on a pool with unlimited memory.");
  }
}

void note_gpu_assumptions(const Result& result, Notes& notes) {
  const auto asked = [&](const auto& test) {
    return any_wishes(result, [&](const Wishes& wishes) { return wishes.gpu && test(*wishes.gpu); });
  };
  if (asked([](const GpuWish& wish) { return !wish.model.empty(); }) &&
      any_pool(result, [](const Pool& pool) { return pool.gpus > 0 && pool.gpu.name.empty(); })) {
    notes.assume("GPUs without a gpu_model meet every gmodel.");
  }
  if (asked([](const GpuWish& wish) { return wish.memory > Bytes{}; }) &&
      any_pool(result, [](const Pool& pool) { return pool.gpus > 0 && !pool.gpu.memory; })) {
    notes.assume("GPUs without a gpu_memory meet every gmem.");
  }
  if (result.cluster.counts_gpus() && asked([](const GpuWish& wish) { return wish.mig > 0; })) {
    notes.assume("Watts: a MIG instance draws its GPU's in proportion to its compute slices.");
  }
}

}  // namespace

bool jobs_share_hosts(const Result& result) {
  const auto shares_gpus = [](const Wishes& wishes) {
    return wishes.gpu && wishes.gpu->shared && wishes.gpu->mig == 0;
  };
  return any_pool(result,
                  [](const Pool& pool) { return pool.dvfs_domain != Unit::core || pool.remote_memory_penalty > 0; }) ||
         (limits_bandwidth(result) && any_application(result, &Application::bandwidth)) ||
         (result.cluster.counts_gpus() && any_wishes(result, shares_gpus));
}

bool jobs_share_links(const Result& result) {
  return result.cluster.network() && any_application(result, &Application::traffic);
}

void prepare_inside(Scenario& scenario, Result& result) {
  Cluster& cluster = result.cluster;
  if (const Setting* table = scenario.settings.find("network")) cluster.connect(read_network(*table, cluster));
  const Setting* distribute = scenario.policies[Decision::placement].parameters.find("distribute");
  const auto asks = [&](const Wishes& wishes) {
    return wishes.affinity || wishes.pattern || (wishes.gpu && cluster.counts_gpus());
  };
  if (distribute != nullptr || jobs_share_hosts(result) || any_wishes(result, asks) ||
      any_pool(result, [](const Pool& pool) { return !pool.gpu.instances.empty(); })) {
    cluster.bind_jobs(distribute != nullptr ? distribute->as_enum<Distribution>({"any", "pack", "balance"})
                                            : Distribution::any);
  }
  warn_of_idle_settings(result, scenario.notes);
  note_gpu_assumptions(result, scenario.notes);
}

}  // namespace joulesim
