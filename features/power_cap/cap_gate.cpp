#include "features/power_cap/cap_gate.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "models/cluster/demand.hpp"

namespace joulesim {
namespace {

constexpr std::string_view too_much = "needs more power at its frequency than the cap ever leaves";

struct PoolOutlook {
  Watts for_a_core;
  std::int64_t cores = 0;  // That the pool could give the job.
};

// In all, if each host gives it `share` cores.
double gpus_in(const Demand& demand, std::int32_t share) {
  const bool instances = demand.gpu != nullptr && demand.gpu->mig > 0;
  const double each = instances ? static_cast<double>(demand.gpu->mig) / mig_compute_slices : 1;
  return each * demand.gpus * (demand.gpus_per_core ? demand.cores : demand.hosts_needed(share));
}

Watts fill_in_order(const auto& pools, std::int64_t cores) {
  Watts power;
  for (const PoolOutlook& pool : pools) {
    const std::int64_t here = std::min(cores, pool.cores);
    power += pool.for_a_core * static_cast<double>(here);
    cores -= here;
  }
  return power;
}

}  // namespace

CapGate::CapGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies,
                 const CapSchedule& schedule, CapRules rules)
    : state_(state),
      speed_(speed),
      frequencies_(frequencies),
      schedule_(schedule),
      rules_(rules),
      uplift_(state, speed, frequencies),
      headroom_(state, schedule, rules.looks_ahead),
      never_fits_(state.jobs.all.size()) {}

void CapGate::on_submit(JobId job) {
  const bool may_change = !frequencies_.policy().is_steady();
  const PowerBounds needs = outlook(job, may_change);
  never_fits_[job] = needs.fits_cloud || headroom_.ever_fits(needs.least) ? 0 : 1;
  for (const PoolId id : state_.cluster.pools().ids()) {
    const Pool& pool = state_.cluster.pool(id);
    const PState& pstate = may_change ? pool.pstates.back() : frequencies_.choose(job, id);
    least_for_a_core_ =
        std::min(least_for_a_core_, full_load(job, id, pstate, may_change || rules_.throttles) / pool.cores);
  }
}

void CapGate::on_start(const RunningJob& run) {
  if (commit(run) > promised_start_) load_then_ += counted(run.job, run.allocation);
}

void CapGate::on_speed_change(const RunningJob& run) {
  headroom_.release(run);
  commit(run);
}

Time CapGate::commit(const RunningJob& run) {
  const Time until =
      run.deadline == never ? never : state_.now + longest(run.job, run.allocation, run.deadline - state_.now);
  headroom_.commit(run, counted(run.job, run.allocation), until);
  return until;
}

double CapGate::worst_runtime_factor(JobId job, PoolId pool, const PState& pstate) const {
  const GpuPState* gpu_pstate = frequencies_.choose_gpu(job, pool);
  double runtime_factor = speed_.runtime_factor(job, pool, pstate, gpu_pstate);
  for (const PState& lower : state_.cluster.pool(pool).pstates) {
    if (!rules_.throttles || state_.cluster.pool(pool).cloud || lower.frequency >= pstate.frequency) break;
    runtime_factor = std::max(runtime_factor, speed_.runtime_factor(job, pool, lower, gpu_pstate));
  }
  return runtime_factor;
}

Duration CapGate::longest(JobId job, const Allocation& allocation, Duration limit) const {
  if (!rules_.throttles) return limit;
  double worst = 0;
  for (const AllocationChunk& chunk : allocation)
    worst = std::max(worst, worst_runtime_factor(job, chunk.pool, chunk.pstate));
  const double now = speed_.limit_factor(job, speed_.runtime_factor(job, allocation));
  return scaled(static_cast<double>(limit.count()), speed_.limit_factor(job, worst) / now);
}

Verdict CapGate::judge_job(JobId job) { return never_fits_[job] != 0 ? Verdict::reject(too_much) : Verdict::go(); }

Verdict CapGate::judge_offer(const Offer& offer) {
  const auto is_leased = [&](const AllocationChunk& chunk) {
    return state_.cluster.pool(chunk.pool).cloud.has_value();
  };
  if (std::ranges::all_of(offer.allocation, is_leased)) return Verdict::go();
  const Headroom::Need need{counted(offer.job, offer.allocation),
                            offer.ready - state_.now + longest(offer.job, offer.allocation, offer.limit)};
  if (headroom_.earliest(need, state_.now, headroom_.load(), state_.now) != never) return Verdict::go();
  // While other jobs run, better hosts may yet become free.
  if (state_.running.size() == 0 && !headroom_.ever_fits(need)) return Verdict::reject(too_much);
  return Verdict::wait(Cause::cap, "the power cap leaves too little");
}

// Reserves power for the worst placement if possible, so that the reservation holds wherever the job is placed.
Time CapGate::promise(JobId job, Time earliest) {
  const PowerBounds needs = outlook(job);
  const Watts load = headroom_.load_at(earliest);
  for (const Headroom::Need& need : {needs.most, needs.least}) {
    promised_ = need;
    promised_start_ = headroom_.earliest(need, earliest, load);
    if (promised_start_ != never) break;
  }
  if (promised_start_ != never) load_then_ = headroom_.load_at(promised_start_);
  return promised_start_;
}

bool CapGate::keeps_promise(const Offer& offer) const {
  const Time end = offer.ready + offer.limit;
  if (end <= promised_start_) return true;
  const Headroom::Need both{promised_.power + counted(offer.job, offer.allocation),
                            std::min(promised_.length, end - promised_start_)};
  return headroom_.earliest(both, promised_start_, load_then_, promised_start_) != never;
}

void CapGate::narrow(QueueFilter& filter) const {
  const auto cores_within = [&](Time time, Watts load) {
    const double cores = (schedule_.at(time).cap * (1 + 1e-9) - load) / least_for_a_core_;
    return cores < most_cores_in_a_job ? static_cast<std::int64_t>(std::max(0.0, cores)) : Size::any;
  };
  if (least_for_a_core_ == Watts{}) return;
  filter.room.cores = std::min(filter.room.cores, cores_within(state_.now, headroom_.load()));
  if (promised_start_ != never && filter.short_limit == promised_start_ - state_.now) {
    filter.room_if_long.cores =
        std::min(filter.room_if_long.cores, cores_within(promised_start_, load_then_ + promised_.power));
  }
}

CapGate::PowerBounds CapGate::outlook(JobId job, bool any_pstate) const {
  const Cluster& cluster = state_.cluster;
  const Demand demand(state_.jobs.request(job), cluster);
  std::vector<PoolOutlook> pools;
  std::int64_t cloud_cores = 0;
  PowerBounds needs{.least = {no_cap, Duration::max()}};
  for (const PoolId id : cluster.pools().ids()) {
    if (!demand.can_run_in(id)) continue;
    const Pool& pool = cluster.pool(id);
    const std::int32_t share = demand.largest_share(id);
    if (pool.cloud) cloud_cores += std::int64_t{share} * demand.hosts_in(id);
    const PState& pstate = frequencies_.choose(job, id);
    const Watts load =
        any_pstate ? full_load(job, id, pool.pstates.back(), true) : full_load(job, id, pstate, rules_.throttles);
    pools.push_back({load / pool.cores * static_cast<double>(demand.cores_for_a_slot(id)),
                     std::int64_t{share} * demand.hosts_in(id)});
    const double busy = pool.cloud ? 0 : gpus_in(demand, share) * speed_.application(job).gpu_load;
    const Headroom::Need gpus{gpu_load_power(pool, frequencies_.choose_gpu(job, id)) * busy,
                              speed_.limit_at(job, worst_runtime_factor(job, id, pstate))};
    needs.least = {std::min(needs.least.power, gpus.power), std::min(needs.least.length, gpus.length)};
    needs.most = {std::max(needs.most.power, gpus.power), std::max(needs.most.length, gpus.length)};
  }
  if (pools.empty()) return {};  // Another gate turns it away.
  needs.fits_cloud = cloud_cores >= demand.cores;
  std::ranges::sort(pools, {}, &PoolOutlook::for_a_core);
  needs.least.power += fill_in_order(pools, demand.cores);
  needs.most.power += fill_in_order(pools | std::views::reverse, demand.cores);
  return needs;
}

Watts CapGate::full_load(JobId job, PoolId pool, const PState& pstate, bool or_lower) const {
  if (state_.cluster.pool(pool).cloud) return {};
  if (!or_lower) return uplift_.most_load(job, pool, pstate);
  Watts least = speed_.full_load(job, pool, pstate);
  for (const PState& lower : state_.cluster.pool(pool).pstates) {
    if (lower.frequency >= pstate.frequency) break;
    least = std::min(least, speed_.full_load(job, pool, lower));
  }
  return least;
}

Watts CapGate::counted(JobId job, const Allocation& allocation) const {
  Watts power;
  for (const AllocationChunk& chunk : allocation) {
    if (state_.cluster.pool(chunk.pool).cloud) continue;
    const Watts load = full_load(job, chunk.pool, chunk.pstate, rules_.throttles);
    power +=
        dynamic_power(state_.cluster.pool(chunk.pool), chunk, load, speed_.gpus_busy(job, chunk)) * chunk.hosts.size();
  }
  return power;
}

}  // namespace joulesim
