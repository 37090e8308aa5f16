#include "cli/views/bentags.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cli/views/json.hpp"

namespace joulesim::cli {
namespace {

struct Row {
  double ghz;
  double kwh;
  double energy_var;
  double seconds;
  double runtime_var;
  double watts;
};

std::vector<Row> rows_of(const EnergyTag& tag, TagOrder order) {
  const Prediction& base = tag.at_default();
  std::vector<Row> rows;
  rows.reserve(tag.rows.size());
  for (const Prediction& row : tag.rows) {
    rows.push_back({to_ghz(row.frequency), row.energy.value / joules_in_a_kwh, 100 * (row.energy / base.energy - 1),
                    row.seconds, 100 * (row.seconds / base.seconds - 1), row.power().value});
  }
  std::ranges::reverse(rows);
  if (order != TagOrder::cpu_frequency)
    std::ranges::stable_sort(rows, std::greater{}, order == TagOrder::time ? &Row::seconds : &Row::kwh);
  return rows;
}

// Whole, as LSF has them, unless that would leave too little.
std::string seconds_text(double seconds) {
  return seconds >= 10 ? fmt::format("{:.0f}", seconds) : fmt::format("{:.3g}", seconds);
}

double without_negative_zero(double percent) { return std::abs(percent) < 0.005 ? 0 : percent; }

void print_tag(const EnergyTag& tag, TagOrder order) {
  const auto field = [](std::string_view label, const auto& value) { fmt::print("{:>17}: {}\n", label, value); };
  field("Energy Tag Name", tag.name);
  field("Job ID", tag.job_id);
  field("User", tag.user);
  field("Default Frequency", fmt::format("{:.2f} GHz", to_ghz(tag.default_frequency)));
  field("Node's Energy Use", fmt::format("{:.6f} kWh", tag.at_default().energy.value / joules_in_a_kwh));
  field("Runtime", seconds_text(tag.at_default().seconds) + " Seconds");
  fmt::print("CPU_FREQ(GHz)   EST_USAGE(kWh)   ENER_VAR(%)  EST_RUNTIME(Sec)  RUNTIME_VAR(%)   POWER(W)\n");
  for (const Row& row : rows_of(tag, order)) {
    fmt::print("{:<14.2f} {:11.6f} {:12.2f} {:>14} {:17.2f} {:15.2f}\n", row.ghz, row.kwh,
               without_negative_zero(row.energy_var), seconds_text(row.seconds), without_negative_zero(row.runtime_var),
               row.watts);
  }
}

}  // namespace

void print_tags(std::span<const EnergyTag> tags, TagOrder order) {
  for (const EnergyTag& tag : tags) {
    if (&tag != tags.data()) fmt::print("\n");
    print_tag(tag, order);
  }
}

void print_tags_as_json(std::span<const EnergyTag> tags, TagOrder order) {
  Json list = Json::array();
  for (const EnergyTag& tag : tags) {
    Json& entry = list.emplace_back(Json{{"tag", tag.key()},
                                         {"user", tag.user},
                                         {"name", tag.name},
                                         {"job_id", tag.job_id},
                                         {"origin", to_text(tag.origin)},
                                         {"default_ghz", to_ghz(tag.default_frequency)},
                                         {"energy_kwh", tag.at_default().energy.value / joules_in_a_kwh},
                                         {"runtime_s", tag.at_default().seconds}});
    for (const Row& row : rows_of(tag, order)) {
      entry["rows"].push_back({{"ghz", row.ghz},
                               {"energy_kwh", row.kwh},
                               {"energy_var_percent", row.energy_var},
                               {"runtime_s", row.seconds},
                               {"runtime_var_percent", row.runtime_var},
                               {"power_w", row.watts}});
    }
  }
  print_json(list);
}

}  // namespace joulesim::cli
