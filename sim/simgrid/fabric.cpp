#include "sim/simgrid/fabric.hpp"

#include <algorithm>
#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>

#include "sim/simgrid/clock.hpp"

namespace joulesim {
namespace {

namespace s4u = simgrid::s4u;
using simgrid::kernel::resource::Action;
using simgrid::kernel::resource::Model;
using simgrid::kernel::routing::NetPoint;
using Ends = IdVector<SwitchId, s4u::Host*>;

// SimGrid is given kilobytes, so that no flow gets to the end of its size.
constexpr double bytes_in_a_unit = 1e3;
constexpr std::uint64_t endless = std::uint64_t{1} << 63;

s4u::Host* add_end(s4u::NetZone* zone, Ends& ends) {
  return ends.emplace_back(zone->create_host("switch" + std::to_string(ends.size()), 1.0)->seal());
}

s4u::NetZone* build_tree(const Network& network, s4u::NetZone* root, Ends& ends) {
  s4u::NetZone* zone = s4u::create_dijkstra_zone("network", true)->set_parent(root);
  while (ends.size() < network.switches.size()) add_end(zone, ends);
  for (const SwitchId id : network.switches.ids()) {
    const Switch& own = network.switches[id];
    if (!own.parent) continue;
    const auto link = [&](const s4u::Host* from, const s4u::Host* to) {
      const std::string name = from->get_name() + "-" + to->get_name();
      const s4u::LinkInRoute one_way(zone->create_link(name, own.uplink.value / bytes_in_a_unit)->seal());
      zone->add_route(from->get_netpoint(), to->get_netpoint(), nullptr, nullptr, {one_way}, false);
    };
    link(ends[id], ends[*own.parent]);
    link(ends[*own.parent], ends[id]);
  }
  return zone;
}

s4u::NetZone* build_shape(const Network& network, const s4u::NetZone* root, Ends& ends) {
  const s4u::ClusterCallbacks leaves([&](s4u::NetZone* zone, const auto& /*place*/, unsigned long /*number*/) {
    return std::pair<NetPoint*, NetPoint*>(add_end(zone, ends)->get_netpoint(), nullptr);
  });
  const double link = network.link.value / bytes_in_a_unit;
  constexpr auto duplex = s4u::Link::SharingPolicy::SPLITDUPLEX;
  const auto& lists = network.parameters;
  if (network.shape == Network::Shape::torus) {
    return s4u::create_torus_zone("network", root, {lists[0].begin(), lists[0].end()}, leaves, link, 0, duplex);
  }
  if (network.shape == Network::Shape::fat_tree) {
    return s4u::create_fatTree_zone("network", root, {lists[0][0], lists[1], lists[2], lists[3]}, leaves, link, 0,
                                    duplex);
  }
  const auto pair = [&](std::size_t list) { return std::pair(lists[list][0], lists[list][1]); };
  return s4u::create_dragonfly_zone("network", root, {pair(0), pair(1), pair(2), lists[3][0]}, leaves, link, 0, duplex);
}

}  // namespace

struct Fabric::Platform {
  struct Flow {
    s4u::CommPtr comm;
    Action* action = nullptr;
  };

  Clock::Follower follower;
  s4u::Engine& engine = *s4u::Engine::get_instance();
  Model* model = nullptr;
  Ends ends;
  IdVector<FlowId, Flow> flows;
  std::vector<FlowId> spare;
  // A cancelled Comm must live until the engine has run again.
  std::vector<s4u::CommPtr> cancelled;
  double cancelled_at = 0;
};

Fabric::Fabric(const Network& network) : platform_(std::make_unique<Platform>()) {
  s4u::NetZone* root = platform_->engine.get_netzone_root();
  (network.shape == Network::Shape::tree ? build_tree(network, root, platform_->ends)
                                         : build_shape(network, root, platform_->ends))
      ->seal();
  platform_->engine.seal_platform();
  platform_->model = *std::ranges::find_if(platform_->engine.get_all_models(),
                                           [](const Model* model) { return model->get_name().starts_with("Network"); });
}

Fabric::~Fabric() {
  for (const FlowId flow : platform_->flows.ids()) {
    if (platform_->flows[flow].action != nullptr) close(flow);
  }
  platform_->engine.run_until(s4u::Engine::get_clock() + 1);
}

// Comm::set_rate has no effect on sendto, so the bound is put on the Comm's action.
FlowId Fabric::open(SwitchId from, SwitchId to) {
  Platform& platform = *platform_;
  if (platform.spare.empty()) platform.spare.push_back(platform.flows.add({}));
  const FlowId flow = platform.spare.back();
  platform.spare.pop_back();
  platform.flows[flow].comm = s4u::Comm::sendto_async(platform.ends[from], platform.ends[to], endless);
  platform.flows[flow].action = &platform.model->get_started_action_set()->back();
  set_bound(flow, {});
  return flow;
}

void Fabric::set_bound(FlowId flow, Bandwidth bound) {
  Action& action = *platform_->flows[flow].action;
  if (bound == Bandwidth{}) {
    if (!action.is_suspended()) action.suspend();
    return;
  }
  action.set_bound(bound.value / bytes_in_a_unit);
  if (action.is_suspended()) action.resume();
}

// Until the engine runs, a flow that is only cancelled keeps its share.
void Fabric::close(FlowId flow) {
  Platform& platform = *platform_;
  const double now = s4u::Engine::get_clock();
  if (std::exchange(platform.cancelled_at, now) < now) platform.cancelled.clear();
  set_bound(flow, {});
  platform.flows[flow].comm->cancel();
  platform.cancelled.push_back(std::exchange(platform.flows[flow], {}).comm);
  platform.spare.push_back(flow);
}

void Fabric::solve() { platform_->model->next_occurring_event(s4u::Engine::get_clock()); }

Bandwidth Fabric::rate(FlowId flow) const {
  return Bandwidth{platform_->flows[flow].action->get_rate() * bytes_in_a_unit};
}

}  // namespace joulesim
