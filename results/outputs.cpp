#include "results/outputs.hpp"

#include <map>

namespace joulesim {
namespace {

std::multimap<int, const Outputs*>& registered_outputs() {
  static std::multimap<int, const Outputs*> by_order;
  return by_order;
}

}  // namespace

void register_outputs(int order, const Outputs& outputs) { registered_outputs().emplace(order, &outputs); }

std::span<const Outputs* const> all_outputs() {
  static const Outputs core{.heading = "Of the simulator itself", .metrics = core_metrics()};
  static const std::vector<const Outputs*> all = [] {
    std::vector<const Outputs*> outputs{&core};
    for (const auto& [order, of_feature] : registered_outputs()) outputs.push_back(of_feature);
    return outputs;
  }();
  return all;
}

}  // namespace joulesim
