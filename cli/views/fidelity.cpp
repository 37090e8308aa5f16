#include "cli/views/fidelity.hpp"

#include "cli/views/json.hpp"
#include "cli/views/terminal.hpp"
#include "models/text/strings.hpp"
#include "results/fidelity/fidelity.hpp"

namespace joulesim::cli {
namespace {

Json as_json(const Beside& pair) { return {{"recorded", pair.recorded}, {"simulated", pair.simulated}}; }

Json as_json(const std::vector<Fidelity::Part>& parts) {
  Json json = Json::array();
  for (const auto& [name, jobs, mean, p95] : parts)
    json.push_back(
        {{"name", to_utf8(name)}, {"jobs", jobs}, {"wait_mean_s", as_json(mean)}, {"wait_p95_s", as_json(p95)}});
  return json;
}

Json as_json(const Side& side, const Trim& trim) {
  const Fidelity fidelity = fidelity_of(side.run, trim, side.name);
  Json metrics = Json::object();
  for (const auto& [name, wait] : fidelity.waits) metrics[fmt::format("wait_{}_s", name)] = as_json(wait);
  if (fidelity.jobs_measured > 0) metrics["energy_jobs_j"] = as_json(fidelity.energy);
  Json periods = Json::array();
  for (const auto& [time, duration, utilization, pending] : fidelity.periods)
    periods.push_back({{"time_s", time},
                       {"duration_s", duration},
                       {"utilization", as_json(utilization)},
                       {"jobs_pending", as_json(pending)}});
  Json outages = Json::array();
  for (const auto& [from, length] : fidelity.outages) outages.push_back({{"time_s", from}, {"duration_s", length}});
  Json hints = Json::array();
  for (const auto& [kind, text] : fidelity.hints) hints.push_back({{"kind", kind}, {"text", to_utf8(text)}});
  return {{"name", to_utf8(side.name)},
          {"finding", finding_of(fidelity)},
          {"jobs", fidelity.jobs},
          {"same_start", fidelity.same_start},
          {"jobs_measured", fidelity.jobs_measured},
          {"metrics", metrics},
          {"queues", as_json(fidelity.queues)},
          {"sizes", as_json(fidelity.sizes)},
          {"periods", periods},
          {"hints", hints},
          {"outages", outages}};
}

}  // namespace

void print_fidelity(std::span<const Side> sides, const Trim& trim) {
  for (const Side& side : sides) {
    const Fidelity fidelity = fidelity_of(side.run, trim, side.name);
    print_notes("warning", side.run.warnings);
    if (sides.size() > 1) fmt::print("{}== {}\n", &side == sides.data() ? "" : "\n", printable(side.name));
    fmt::print("{}\n", finding_of(fidelity));
    for (const TextTable& table : tables_of(fidelity, side.run.zone)) {
      fmt::print("\n");
      std::vector<bool> left(table.front().size());
      left.front() = true;
      print_table(table, left);
    }
    std::vector<std::string> hints(fidelity.hints.size());
    std::ranges::transform(fidelity.hints, hints.begin(), &Fidelity::Hint::text);
    print_list("What the model may lack", hints);
    print_list("Assumed", side.run.assumptions);
  }
}

void print_fidelity_as_json(std::span<const Side> sides, const Trim& trim) {
  for (const Side& side : sides) print_notes("warning", side.run.warnings);
  Json json = as_json(sides.front(), trim);
  json["others"] = Json::array();
  for (const Side& side : sides.subspan(1)) json["others"].push_back(as_json(side, trim));
  print_json(json);
}

}  // namespace joulesim::cli
