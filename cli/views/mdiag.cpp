#include "cli/views/mdiag.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/views/json.hpp"
#include "models/text/strings.hpp"

namespace joulesim::cli {
namespace {

constexpr std::string_view no_value = "-------";

std::string format_interval(Duration interval) {
  const std::int64_t seconds = std::chrono::round<std::chrono::seconds>(interval).count();
  const std::string clock = fmt::format("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
  return seconds < 86400 ? clock : fmt::format("{}:{}", seconds / 86400, clock);
}

void print_line(std::string_view name, std::string_view percent, std::string_view target,
                const std::vector<double>& windows, int decimals) {
  std::string line = fmt::format("{:<14} {:>7} {:>7}", name, percent, target);
  for (const double figure : windows)
    line += " " + (std::isnan(figure) ? std::string(no_value) : fmt::format("{:7.{}f}", figure, decimals));
  fmt::print("{}\n", line);
}

void print_party(const WindowReport::Row& row, std::string_view indent) {
  print_line(fmt::format("{}{}{}", indent, row.name.empty() ? "-" : printable(row.name), row.off_target ? "*" : ""),
             fmt::format("{:.2f}", row.percent),
             row.target ? fmt::format("{:.2f}{}", row.target->value, static_cast<char>(row.target->kind))
                        : std::string(no_value),
             row.windows, 2);
}

Json to_json(const WindowReport::Row& row, bool with_users) {
  Json json{{"name", row.name},
            {"percent", row.percent},
            {"target", nullptr},
            {"target_suffix", nullptr},
            {"off_target", row.off_target}};
  if (row.target) {
    json["target"] = row.target->value;
    json["target_suffix"] = trim(std::string(1, static_cast<char>(row.target->kind)));
  }
  json["windows"] = Json::array();
  for (const double figure : row.windows) json["windows"].push_back(std::isnan(figure) ? 0 : figure);
  if (!with_users) return json;
  json["users"] = Json::array();
  for (const WindowReport::Row& user : row.users) json["users"].push_back(to_json(user, false));
  return json;
}

}  // namespace

void print_mdiag(const WindowReport& report, const MdiagView& view) {
  const maui::WindowSettings& settings = report.settings;
  fmt::print("FairShare Information\n\nDepth: {} intervals   Interval Length: {}   Decay Rate: {:.2f}\n\n",
             settings.depth, format_interval(settings.interval), settings.decay);
  fmt::print("FS Policy: {}\nSystem FS Settings:  Target Usage: 0.00    Flags: 0\n\n", settings.policy_name());
  std::vector<double> numbers(settings.depth);
  for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = static_cast<double>(at);
  print_line("FSInterval", "%   ", "Target", numbers, 0);
  print_line("FSWeight", no_value, no_value, report.weights, 4);
  print_line("TotalUsage", "100.00", no_value, report.totals, 1);

  const maui::ByCredential<std::string_view> titles{"USER", "GROUP", view.relative ? "ACCOUNT" : "ACCT", "QOS",
                                                    "CLASS"};
  for (std::size_t kind = 0; kind < titles.size(); ++kind) {
    if (view.credential ? view.credential != kind : report.rows[kind].empty()) continue;
    fmt::print("\n{}\n-------------\n", titles[kind]);
    for (const WindowReport::Row& row : report.rows[kind]) {
      print_party(row, "");
      if (!view.relative) continue;
      for (const WindowReport::Row& user : row.users) print_party(user, "  ");
    }
  }
}

void print_mdiag_as_json(const WindowReport& report, const MdiagView& view) {
  const maui::WindowSettings& settings = report.settings;
  Json json{{"time_s", to_seconds(report.time)}, {"fspolicy", settings.policy_name()},
            {"fsdepth", settings.depth},         {"fsinterval_s", to_seconds(settings.interval)},
            {"fsdecay", settings.decay},         {"average", settings.averages_usage ? "usage" : "windows"},
            {"weights", report.weights},         {"total_usage", report.totals}};
  for (std::size_t kind = 0; kind < report.rows.size(); ++kind) {
    if (view.credential.value_or(kind) != kind) continue;
    Json& rows = json[std::string(maui::credentials[kind].name)] = Json::array();
    for (const WindowReport::Row& row : report.rows[kind]) rows.push_back(to_json(row, view.relative && kind > 0));
  }
  print_json(json);
}

}  // namespace joulesim::cli
