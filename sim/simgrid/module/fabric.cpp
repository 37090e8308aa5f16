// The network as a SimGrid platform.
#include <algorithm>
#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <string>

#include "sim/simgrid/module.hpp"
#include "sim/simgrid/module/engine.hpp"
#include "sim/simgrid/module/versions.hpp"

namespace joulesim {
namespace {

using simgrid::kernel::resource::Action;
using simgrid::kernel::resource::Model;
using Ends = IdVector<SwitchId, s4u::Host*>;

// SimGrid is given kilobytes, so that no flow gets to the end of its size.
constexpr double bytes_in_a_unit = 1e3;
constexpr std::uint64_t endless = std::uint64_t{1} << 63;
// Running the engine costs more than a solve, so cancelled flows are dropped in batches.
constexpr std::size_t most_cancelled = 64;

s4u::Host* add_end(s4u::NetZone* zone, Ends& ends) {
  return ends.emplace_back(add_host(zone, "switch" + std::to_string(ends.size()), {1.0})->seal());
}

s4u::NetZone* build_tree(const Network& network, s4u::NetZone* root, Ends& ends) {
  s4u::NetZone* zone = add_graph(root);
  while (ends.size() < network.switches.size()) add_end(zone, ends);
  for (const SwitchId id : network.switches.ids()) {
    const Switch& own = network.switches[id];
    if (!own.parent) continue;
    add_one_way_link(zone, ends[id], ends[*own.parent], own.uplink.value / bytes_in_a_unit);
    add_one_way_link(zone, ends[*own.parent], ends[id], own.uplink.value / bytes_in_a_unit);
  }
  return zone;
}

s4u::NetZone* build_shape(const Network& network, s4u::NetZone* root, Ends& ends) {
  const AddLeaf add = [&ends](s4u::NetZone* zone) { return add_end(zone, ends); };
  const double link = network.link.value / bytes_in_a_unit;
  const auto& lists = network.parameters;
  if (network.shape == Network::Shape::torus) return add_torus(root, lists[0], link, add);
  if (network.shape == Network::Shape::fat_tree)
    return add_fat_tree(root, {lists[0][0], lists[1], lists[2], lists[3]}, link, add);
  const auto pair = [&](std::size_t list) { return std::pair(lists[list][0], lists[list][1]); };
  return add_dragonfly(root, {pair(0), pair(1), pair(2), lists[3][0]}, link, add);
}

class SimGridFabric final : public Fabric {
 public:
  explicit SimGridFabric(const Network& network) {
    s4u::NetZone* root = engine_->get_netzone_root();
    (network.shape == Network::Shape::tree ? build_tree : build_shape)(network, root, ends_)->seal();
    engine_->seal_platform();
    model_ = *std::ranges::find_if(engine_->get_all_models(),
                                   [](const Model* model) { return model->get_name().starts_with("Network"); });
  }

  ~SimGridFabric() override {
    for (const FlowId flow : flows_.ids()) {
      if (flows_[flow].action != nullptr) close(flow);
    }
    drop_cancelled();
  }

  // Comm::set_rate has no effect on sendto, so the bound is put on the Comm's action.
  FlowId open(SwitchId from, SwitchId to) override {
    if (spare_.empty()) spare_.push_back(flows_.add({}));
    const FlowId flow = spare_.back();
    spare_.pop_back();
    flows_[flow].comm = s4u::Comm::sendto_async(ends_[from], ends_[to], endless);
    flows_[flow].action = &model_->get_started_action_set()->back();
    set_bound(flow, {});
    return flow;
  }

  void set_bound(FlowId flow, Bandwidth bound) override {
    Action& action = *flows_[flow].action;
    if (bound == Bandwidth{}) {
      if (!action.is_suspended()) action.suspend();
      return;
    }
    action.set_bound(bound.value / bytes_in_a_unit);
    if (action.is_suspended()) action.resume();
  }

  // Until the engine runs, a flow that is only cancelled keeps its share.
  void close(FlowId flow) override {
    set_bound(flow, {});
    flows_[flow].comm->cancel();
    cancelled_.push_back(std::exchange(flows_[flow], {}).comm);
    spare_.push_back(flow);
  }

  void solve() override {
    if (cancelled_.size() > most_cancelled) drop_cancelled();
    model_->next_occurring_event(s4u::Engine::get_clock());
  }

  [[nodiscard]] Bandwidth rate(FlowId flow) const override {
    return Bandwidth{flows_[flow].action->get_rate() * bytes_in_a_unit};
  }

 private:
  struct Flow {
    s4u::CommPtr comm;
    Action* action = nullptr;
  };

  // SimGrid's clock has nothing to do with the simulation's. It moves only so that the engine drops cancelled flows.
  void drop_cancelled() {
    engine_->run_until(s4u::Engine::get_clock() + 1.0 / 1024);
    cancelled_.clear();
  }

  SimGridEngine engine_;
  Model* model_ = nullptr;
  Ends ends_;
  IdVector<FlowId, Flow> flows_;
  std::vector<FlowId> spare_;
  std::vector<s4u::CommPtr> cancelled_;  // A cancelled Comm must live until the engine has run again.
};

}  // namespace

std::unique_ptr<Fabric> make_simgrid_fabric(const Network& network) { return std::make_unique<SimGridFabric>(network); }

}  // namespace joulesim
