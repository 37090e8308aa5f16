#include "studies/compare/sample_cbor.hpp"

#include <nlohmann/json.hpp>

#include "results/compare/common_window.hpp"

namespace joulesim {

// nlohmann finds these by their names and arguments.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static void to_json(nlohmann::json& json, const IdleTailRecord& row) { json = numbers_of(row); }
static void from_json(const nlohmann::json& json, IdleTailRecord& row) {
  row = idle_tail_record_of(json.get<IdleTailNumbers>());
}
static void to_json(nlohmann::json& json, const Figures& figures) {
  json = nlohmann::json::array();
  for (const auto& [name, value] : figures.entries()) json.push_back(nlohmann::json::array({name, value}));
}
static void from_json(const nlohmann::json& json, Figures& figures) {
  for (const nlohmann::json& entry : json) figures.set(entry[0].get<std::string>(), entry[1].get<double>());
}
// NOLINTEND(misc-use-anonymous-namespace)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Group, kind, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample::Part, figures, schedule, blocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, parts, workload, runtimes, idle_tail, hosts_come_or_go)

std::string to_cbor(const Sample& sample) {
  std::string bytes;
  nlohmann::json::to_cbor(sample, bytes);
  return bytes;
}

Sample sample_from_cbor(std::string_view bytes) { return nlohmann::json::from_cbor(bytes).get<Sample>(); }

}  // namespace joulesim
