#include "features/site/resource_gate.hpp"

#include <algorithm>

#include "models/hosts/resource_request.hpp"

namespace joulesim {
namespace {

using Per = SharedResource::Per;

constexpr double rounding = 1e-9;

}  // namespace

ResourceGate::ResourceGate(const State& state, std::span<const SharedResource> resources, SiteState& site)
    : state_(state), resources_(resources), site_(site) {
  site.stocks.resize(resources.size());
  for (const SharedResource& resource : resources) {
    reasons_.push_back({"too little of " + resource.name + " is free",
                        "needs more of " + resource.name + ", or of its hosts, than there is"});
  }
  for (const Request& request : state.jobs.requests) {
    std::vector<Need>& needs = needs_.emplace_back();
    std::string_view& obstacle = obstacles_.emplace_back();
    for (const ResourceRequest& asked : parse_resource_requests(state.jobs.names[request.resources])) {
      const auto resource =
          static_cast<std::size_t>(std::ranges::find(resources, asked.name, &SharedResource::name) - resources.begin());
      std::erase_if(needs, [&](const Need& need) { return need.resource == resource; });
      if (asked.amount > 0) needs.push_back({resource, asked.amount.value_or(0), asked.duration});
    }
    for (const Need& need : needs) {
      if (!could_serve(need, Demand(request, state.cluster), true)) obstacle = reasons_[need.resource].hopeless;
    }
  }
}

double ResourceGate::left(std::size_t resource, HostId stock) const {
  const auto found = site_.stocks[resource].find(stock);
  return resources_[resource].count - (found != site_.stocks[resource].end() ? found->second.reserved : 0) + rounding;
}

// On a cluster that is empty but for what is reserved of the resource, or even without that.
bool ResourceGate::could_serve(const Need& need, const Demand& demand, bool if_unused) const {
  const SharedResource& resource = resources_[need.resource];
  const Cluster& cluster = state_.cluster;
  const HostSet* hosts = cluster.host_set(resource.hosts);
  const auto fitting = [&](HostId stock) {
    return (if_unused ? resource.count + rounding : left(need.resource, stock)) / need.amount;
  };
  if (!resource.on_each_host) {
    const std::array times{1, demand.cores, resource.per == Per::host ? demand.fewest_hosts(hosts) : 0};
    if (fitting(HostId{}) < times[static_cast<std::size_t>(resource.per)]) return false;
    return !if_unused || !demand.fits_empty() ||
           demand.fits_empty_among([&](HostId host) { return is_among(host, hosts); });
  }
  Supply supply;
  for (const HostId host : cluster.hosts()) {
    if (!is_among(host, hosts) || !demand.may_use(host) || fitting(host) < 1) continue;
    HostResources room = cluster.capacity(cluster.pool_of(host));
    if (resource.per == Per::slot && !demand.exclusive) {
      room.cores = demand.cores_of_slots(static_cast<std::int32_t>(std::min<double>(fitting(host), INT32_MAX)),
                                         room.cores, cluster.pool_of(host));
    }
    supply = supply + demand.supply(room, cluster.pool_of(host));
    if (demand.met_by(supply)) return true;
  }
  return !demand.fits_empty();  // Then another gate has the reason.
}

Verdict ResourceGate::judge_job(JobId job) {
  if (const std::string_view obstacle = obstacles_[state_.jobs[job].request]; !obstacle.empty())
    return Verdict::reject(obstacle);
  for (const Need& need : needs_of(job)) {
    if (!could_serve(need, Demand(state_.jobs.request(job), state_.cluster), false))
      return Verdict::wait(Cause::resource, reasons_[need.resource].waiting);
  }
  return Verdict::go();
}

HostFilter ResourceGate::bars(JobId job) {
  const auto is_local = [&](const Need& need) {
    return resources_[need.resource].on_each_host || resources_[need.resource].hosts != HostSetId{};
  };
  if (std::ranges::none_of(needs_of(job), is_local)) return {};
  return [this, job](HostId host) {
    return std::ranges::any_of(needs_of(job), [&](const Need& need) {
      const SharedResource& resource = resources_[need.resource];
      return !is_among(host, state_.cluster.host_set(resource.hosts)) ||
             (resource.on_each_host && left(need.resource, host) < need.amount);
    });
  };
}

HostLimit ResourceGate::limits(JobId job) {
  const auto by_slot = [this](const Need& need) {
    return resources_[need.resource].on_each_host && resources_[need.resource].per == Per::slot;
  };
  if (state_.jobs.request(job).exclusive || std::ranges::none_of(needs_of(job), by_slot)) return {};
  return [this, job, by_slot](HostId host) {
    double slots = INT32_MAX;
    for (const Need& need : needs_of(job)) {
      if (by_slot(need)) slots = std::min(slots, left(need.resource, host) / need.amount);
    }
    return static_cast<std::int32_t>(slots);
  };
}

// A resource of each host is taken on each of the job's hosts.
std::vector<ResourceGate::Claim> ResourceGate::claims_of(JobId job, const Allocation& allocation) const {
  std::vector<Claim> claims;
  for (const Need& need : needs_of(job)) {
    const SharedResource& resource = resources_[need.resource];
    const Demand demand(state_.jobs.request(job), state_.cluster);
    const auto claim = [&](std::int64_t times, HostId stock) {
      claims.push_back({{need.resource, need.amount * static_cast<double>(times), need.duration}, stock});
    };
    if (!resource.on_each_host) {
      const std::array<std::int64_t, 3> times{1, demand.cores, hosts_used(allocation)};
      claim(times[static_cast<std::size_t>(resource.per)], HostId{});
      continue;
    }
    for (const AllocationChunk& chunk : allocation) {
      for (const HostId host : chunk.hosts) claim(resource.per == Per::slot ? demand.slots_in(chunk) : 1, host);
    }
  }
  return claims;
}

Verdict ResourceGate::judge_offer(const Offer& offer) {
  for (const Claim& claim : claims_of(offer.job, offer.allocation)) {
    if (left(claim.need.resource, claim.stock) < claim.need.amount)
      return Verdict::wait(Cause::resource, reasons_[claim.need.resource].waiting);
  }
  return Verdict::go();
}

void ResourceGate::on_start(const RunningJob& run) {
  if (needs_of(run.job).empty()) return;
  for (Claim& claim : claims_[run.job] = claims_of(run.job, run.allocation)) {
    ResourceStock& stock = site_.stocks[claim.need.resource][claim.stock];
    stock.reserved += claim.need.amount;
    stock.assigned.resize(resources_[claim.need.resource].names.size());
    for (std::size_t name = 0;
         name < stock.assigned.size() && static_cast<double>(claim.names.size()) < claim.need.amount; ++name) {
      if (std::exchange(stock.assigned[name], 1) == 0) claim.names.push_back(name);
    }
  }
  if (!run.awaiting_boot) on_launch(run);
}

void ResourceGate::on_launch(const RunningJob& run) {
  const auto claims = claims_.find(run.job);
  if (claims == claims_.end()) return;
  for (Claim& claim : claims->second) {
    if (claim.need.duration == Duration::max()) continue;
    claim.until = state_.now + claim.need.duration;
    expiries_.emplace(claim.until, run.job);
    control_->wake_at(claim.until, *this);
  }
}

void ResourceGate::release(JobId job, Time due_by) {
  const auto claims = claims_.find(job);
  if (claims == claims_.end()) return;
  for (const Claim& claim : claims->second) {
    if (claim.until > due_by) continue;
    ResourceStock& stock = site_.stocks[claim.need.resource][claim.stock];
    stock.reserved -= claim.need.amount;
    if (stock.reserved < rounding) stock.reserved = 0;
    for (const std::size_t name : claim.names) stock.assigned[name] = 0;
  }
  std::erase_if(claims->second, [&](const Claim& claim) { return claim.until <= due_by; });
  if (claims->second.empty()) claims_.erase(claims);
}

}  // namespace joulesim
