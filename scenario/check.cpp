#include "scenario/check.hpp"

#include <filesystem>

#include "scenario/workload.hpp"

namespace joulesim {

void read_method(const Setting& table, const std::string& prefix, Method& method) {
  if (const Setting* replicas = table.find(prefix + "replicas")) {
    method.replicas = replicas->as_count(0, 100'000);
    if (method.replicas == 1) replicas->fail("cannot be 1", "Noise shows only between 2 or more; 20 is usual.");
  }
  if (const Setting* shake = table.find(prefix + "shake")) method.shake = as_shake(*shake);
  if (const Setting* seed = table.find(prefix + "seed"))
    method.seed = static_cast<std::uint64_t>(seed->as_integer(0, INT64_MAX));
  if (const Setting* warmup = table.find(prefix + "warmup")) method.trim.warmup = warmup->as_duration();
  if (const Setting* drain = table.find(prefix + "drain")) method.trim.drain = drain->as_duration();
  for (const char* key : {"shake", "seed"}) {
    const Setting* idle = method.replicas == 0 && !prefix.empty() ? table.find(prefix + key) : nullptr;
    if (idle != nullptr) idle->fail("is only for replicas", "Add --replicas 20.");
  }
}

CheckConfig read_check_config(const Setting& scenario, const std::string& folder) {
  CheckConfig config;
  const Setting* table = scenario.find("check");
  if (table == nullptr) return config;
  table->allow_only({"baseline", "rules", "replicas", "shake", "seed", "warmup", "drain"});
  if (const Setting* baseline = table->find("baseline")) {
    if (baseline->as_text().empty()) baseline->fail("is empty", "Name a file.");
    config.baseline =
        (std::filesystem::path(baseline->origin().command_line ? "" : folder) / baseline->as_text()).string();
  }
  if (const Setting* rules = table->find("rules")) {
    for (const Setting& rule : rules->items()) config.rules.push_back(parse_rule(rule));
  }
  read_method(*table, "", config.method);
  return config;
}

}  // namespace joulesim
