#include "studies/scenario/check.hpp"

#include <filesystem>
#include <limits>

#include "studies/scenario/workload.hpp"

namespace joulesim {

void read_method(const Setting& table, const std::string& prefix, Method& method) {
  if (const Setting* replicas = table.find(prefix + "replicas")) {
    method.replicas = replicas->as_count(0, 100'000);
    if (method.replicas == 1) replicas->fail("cannot be 1", "Noise shows only between 2 or more; 20 is usual.");
  }
  if (const Setting* shake = table.find(prefix + "shake")) method.shake = as_shake(*shake);
  if (const Setting* seed = table.find(prefix + "seed"))
    method.seed = static_cast<std::uint64_t>(seed->as_integer(0, std::numeric_limits<std::int64_t>::max()));
  if (const Setting* warmup = table.find(prefix + "warmup")) method.trim.warmup = warmup->as_duration();
  if (const Setting* drain = table.find(prefix + "drain")) method.trim.drain = drain->as_duration();
  for (const char* key : {"shake", "seed"}) {
    const Setting* idle = method.replicas == 0 && !prefix.empty() ? table.find(prefix + key) : nullptr;
    if (idle != nullptr) idle->fail("is only for replicas", "Add --replicas 20.");
  }
}

CheckPlan read_check_plan(const Setting& scenario, const std::string& folder) {
  CheckPlan plan;
  const Setting* table = scenario.find("check");
  if (table == nullptr) return plan;
  table->allow_only({"baseline", "rules", "replicas", "shake", "seed", "warmup", "drain"});
  if (const Setting* baseline = table->find("baseline")) {
    if (baseline->as_text().empty()) baseline->fail("is empty", "Name a file.");
    plan.baseline =
        (std::filesystem::path(baseline->origin().command_line ? "" : folder) / baseline->as_text()).string();
  }
  if (const Setting* rules = table->find("rules")) {
    for (const Setting& rule : rules->items()) plan.rules.push_back(parse_rule(rule));
  }
  read_method(*table, "", plan.method);
  return plan;
}

}  // namespace joulesim
