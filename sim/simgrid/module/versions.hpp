// Every call that differs between the versions of SimGrid: 3.32 (Debian 12), 3.35 (Ubuntu 24.04) and 4.0 (Debian 13).
#pragma once

#include <simgrid/version.h>

#include <functional>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Exec.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>
#include <vector>

namespace joulesim {

namespace s4u = simgrid::s4u;
using AddLeaf = std::function<s4u::Host*(s4u::NetZone*)>;
inline constexpr auto duplex = s4u::Link::SharingPolicy::SPLITDUPLEX;

#if SIMGRID_VERSION >= 33400
inline constexpr const char* solver_precision_setting = "precision/work-amount:1e-10";
inline void start_execution(const s4u::ExecPtr& execution) { execution->start(); }
#else
inline constexpr const char* solver_precision_setting = "maxmin/precision:1e-10";
inline void start_execution(const s4u::ExecPtr& execution) { execution->vetoable_start(); }
#endif

#if SIMGRID_VERSION >= 40000

inline void make_root_zone() {}  // The engine has made it.
inline void add_actor(s4u::Host* host, const std::function<void()>& code) {
  s4u::Engine::add_actor("actor", host, code);
}
inline s4u::Host* add_host(s4u::NetZone* zone, const std::string& name, const std::vector<double>& speeds) {
  return zone->add_host(name, speeds);
}
inline void add_one_way_link(s4u::NetZone* zone, const s4u::Host* from, const s4u::Host* to, double bandwidth) {
  const s4u::LinkInRoute link(zone->add_link(from->get_name() + "-" + to->get_name(), bandwidth)->seal());
  zone->add_route(from, to, {link}, false);
}
inline auto leaves(const AddLeaf& add) {
  return [add](s4u::NetZone* zone, const auto& /*place*/, unsigned long /*number*/) { return add(zone); };
}
inline s4u::NetZone* add_graph(s4u::NetZone* root) { return root->add_netzone_dijkstra("network", true); }
inline s4u::NetZone* add_torus(s4u::NetZone* root, const std::vector<unsigned>& sides, double bandwidth,
                               const AddLeaf& add) {
  return root->add_netzone_torus("network", {sides.begin(), sides.end()}, bandwidth, 0, duplex)
      ->set_host_cb(leaves(add));
}
inline s4u::NetZone* add_fat_tree(s4u::NetZone* root, const s4u::FatTreeParams& shape, double bandwidth,
                                  const AddLeaf& add) {
  return root->add_netzone_fatTree("network", shape.levels, shape.down, shape.up, shape.count, bandwidth, 0, duplex)
      ->set_host_cb(leaves(add));
}
inline s4u::NetZone* add_dragonfly(s4u::NetZone* root, const s4u::DragonflyParams& shape, double bandwidth,
                                   const AddLeaf& add) {
  return root
      ->add_netzone_dragonfly("network", shape.groups, shape.chassis, shape.routers, shape.nodes, bandwidth, 0, duplex)
      ->set_host_cb(leaves(add));
}

#else

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // 3.35 deprecates the calls that take a NetPoint.
inline void make_root_zone() { s4u::create_empty_zone("cluster"); }
inline void add_actor(s4u::Host* host, const std::function<void()>& code) { s4u::Actor::create("actor", host, code); }
inline s4u::Host* add_host(s4u::NetZone* zone, const std::string& name, const std::vector<double>& speeds) {
  return zone->create_host(name, speeds);
}
inline void add_one_way_link(s4u::NetZone* zone, const s4u::Host* from, const s4u::Host* to, double bandwidth) {
  const s4u::LinkInRoute link(zone->create_link(from->get_name() + "-" + to->get_name(), bandwidth)->seal());
  zone->add_route(from->get_netpoint(), to->get_netpoint(), nullptr, nullptr, {link}, false);
}
inline s4u::ClusterCallbacks leaves(const AddLeaf& add) {
  using simgrid::kernel::routing::NetPoint;
  return s4u::ClusterCallbacks([add](s4u::NetZone* zone, const auto& /*place*/, unsigned long /*number*/) {
    return std::pair<NetPoint*, NetPoint*>(add(zone)->get_netpoint(), nullptr);
  });
}
inline s4u::NetZone* add_graph(s4u::NetZone* root) {
  return s4u::create_dijkstra_zone("network", true)->set_parent(root);
}
inline s4u::NetZone* add_torus(s4u::NetZone* root, const std::vector<unsigned>& sides, double bandwidth,
                               const AddLeaf& add) {
  return s4u::create_torus_zone("network", root, {sides.begin(), sides.end()}, leaves(add), bandwidth, 0, duplex);
}
inline s4u::NetZone* add_fat_tree(s4u::NetZone* root, const s4u::FatTreeParams& shape, double bandwidth,
                                  const AddLeaf& add) {
  return s4u::create_fatTree_zone("network", root, shape, leaves(add), bandwidth, 0, duplex);
}
inline s4u::NetZone* add_dragonfly(s4u::NetZone* root, const s4u::DragonflyParams& shape, double bandwidth,
                                   const AddLeaf& add) {
  return s4u::create_dragonfly_zone("network", root, shape, leaves(add), bandwidth, 0, duplex);
}
#pragma GCC diagnostic pop

#endif

}  // namespace joulesim
