#include "cli/views/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "cli/views/json.hpp"
#include "cli/views/terminal.hpp"
#include "results/compare/wording.hpp"
#include "results/fidelity/fidelity.hpp"
#include "results/metrics/metric_table.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

using TextRow = std::vector<std::string>;

constexpr std::size_t users_shown = 5;
constexpr std::size_t columns_of_a_side = 5;
constexpr std::size_t longest_value = 100;

// A first column for names, A's, and then those of each other side.
class ChangeTable {
 public:
  ChangeTable(bool has_blocks, const std::string& title, const std::vector<std::string>& letters)
      : rows_{{title, "A"}} {
    for (const std::string& letter : letters) {
      rows_[0].insert(rows_[0].end(),
                      {letter, "change", has_blocks ? "95% interval" : "", has_blocks ? "blocks won" : "", ""});
      left_.insert(left_.end(), {false, false, false, false, true});
    }
  }

  void add(const std::string& name, const std::vector<const Change*>& changes) {
    const Change& any = **std::ranges::find_if(changes, [](const Change* change) { return change != nullptr; });
    TextRow& row = rows_.emplace_back(TextRow{name, format_metric(any.metric, any.a, nearest_to_a(changes, any.a))});
    for (const Change* change : changes) {
      if (change == nullptr) {
        row.resize(row.size() + columns_of_a_side);
        continue;
      }
      const Change& own = *change;
      row.insert(row.end(),
                 {format_metric(own.metric, own.b, own.verdict == Finding::same ? nearest_to_a(changes, any.a) : own.a),
                  own.verdict == Finding::same ? "" : format_change(own.metric, own.difference.mean, own.a),
                  format_interval(own), format_blocks_won(own), std::string(shown_verdict(own))});
    }
  }

  void print() const {
    if (rows_.size() == 1) return;
    fmt::print("\n");
    print_table(rows_, left_);
  }

 private:
  std::vector<TextRow> rows_;
  std::vector<bool> left_{true, false};
};

std::string value_or_default(const std::optional<std::string>& value) {
  std::string text = value.value_or("not set");
  if (text.size() > longest_value) {
    std::size_t end = longest_value;
    while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
    text = text.substr(0, end) + "...";
  }
  return printable(text);
}

void print_groups(const PairComparison& contrast, const std::string& letter) {
  const auto gains = [](const GroupChange& user) { return user.wait.difference.mean < 0; };
  const auto loses = [](const GroupChange& user) { return user.wait.difference.mean > 0; };
  const auto print = [&](const std::string& title, auto&& groups) {
    ChangeTable table(contrast.has_blocks, title, {letter});
    for (const GroupChange& group : groups)
      table.add(fmt::format("{} ({})", group.group.label(), format_count(group.jobs, "job")), {&group.wait});
    table.print();
  };
  const std::int64_t winners = std::ranges::count_if(contrast.users, gains);
  const std::int64_t losers = std::ranges::count_if(contrast.users, loses);
  const auto first = [](std::int64_t count) { return std::views::take(std::min<std::int64_t>(count, users_shown)); };
  const std::string all = format_count(std::ssize(contrast.users), "user");
  print(fmt::format("Mean wait: {} of {} won", winners, all), contrast.users | first(winners));
  print(fmt::format("Mean wait: {} of {} lost", losers, all), contrast.users | std::views::reverse | first(losers));
  if (std::ranges::any_of(contrast.sizes, gains) || std::ranges::any_of(contrast.sizes, loses))
    print("Mean wait by job size", contrast.sizes);
}

void print_contrast(const Comparison& comparison, std::size_t at) {
  const PairComparison& contrast = comparison.contrasts[at];
  const std::string letter = letter_of(at + 1);
  fmt::print("\nSettings, from A to {}{}\n", letter, contrast.settings.empty() ? ": all the same" : "");
  for (std::size_t row = 0; row < contrast.settings.size(); ++row) {
    const auto& [key, a, b, without_effect] = contrast.settings[row];
    fmt::print("  {}: {} -> {}\n", printable(key), value_or_default(a), value_or_default(b));
    const bool repeats =
        row + 1 < contrast.settings.size() && contrast.settings[row + 1].without_effect == without_effect;
    if (!without_effect.empty() && !repeats) fmt::print("    That had no effect: {}.\n", without_effect);
  }
  if (const auto& divergence = contrast.divergence) {
    fmt::print("\nThe schedules first differ at {}: {}.\n", comparison.sides.front().run.zone.iso(divergence->time),
               divergence->text);
  } else if (contrast.same_workload) {
    fmt::print("\nThe schedules are the same.\n");
  }
  print_groups(contrast, letter);
}

void print_warnings(const Comparison& comparison) {
  print_notes("warning", warnings_of(comparison));
  print_notes("take care", caveats_of(comparison));
}

Json to_json(const Change& change) {
  return {{"a", change.a},
          {"b", change.b},
          {"change", change.difference.mean},
          {"change_percent", change.difference.mean == 0 ? 0 : 100 * change.difference.mean / std::abs(change.a)},
          {"low", change.difference.low},
          {"high", change.difference.high},
          {"verdict", to_text(change.verdict)},
          {"blocks", change.blocks},
          {"blocks_won", change.blocks_won},
          {"a_alone", change.a_alone},
          {"b_alone", change.b_alone}};
}

Json to_json(const std::vector<GroupChange>& groups) {
  Json list = Json::array();
  for (const auto& [group, jobs, wait] : groups) {
    list.push_back({{"name", group.kind == Group::Kind::size ? group.label() : group.name},
                    {"jobs", jobs},
                    {"wait_mean_s", to_json(wait)}});
  }
  return list;
}

Json to_json(const Comparison& comparison, std::size_t at) {
  const PairComparison& contrast = comparison.contrasts[at];
  Json metrics;
  for (const Change& change : contrast.metrics) metrics[change.metric] = to_json(change);
  Json settings = Json::array();
  for (const auto& [key, a, b, without_effect] : contrast.settings) {
    settings.push_back({{"key", key},
                        {"a", a ? Json(*a) : Json()},
                        {"b", b ? Json(*b) : Json()},
                        {"without_effect", without_effect.empty() ? Json() : Json(without_effect)}});
  }
  Json divergence;
  if (const auto& first = contrast.divergence)
    divergence = {{"time_s", to_seconds(first->time)},
                  {"job", first->job.empty() ? Json() : Json(first->job)},
                  {"text", first->text}};
  return {{"a", to_utf8(comparison.sides.front().name)},
          {"b", to_utf8(comparison.sides[at + 1].name)},
          {"finding", finding_of(comparison, at)},
          {"same_workload", contrast.same_workload},
          {"window_s", comparison.method.trim.any() ? Json() : Json(contrast.window_seconds)},
          {"metrics", metrics},
          {"settings", settings},
          {"first_difference", divergence},
          {"users", to_json(contrast.users)},
          {"sizes", to_json(contrast.sizes)},
          {"warnings", contrast.warnings}};
}

}  // namespace

void print_comparison(const Comparison& comparison) {
  print_warnings(comparison);
  std::vector<std::string> letters;
  for (std::size_t at = 0; at < comparison.sides.size(); ++at) {
    fmt::print("{}  {}\n", letter_of(at), printable(comparison.sides[at].name));
    if (at > 0) letters.push_back(letter_of(at));
  }
  fmt::print("\n");
  for (std::size_t at = 0; at < comparison.contrasts.size(); ++at) fmt::print("{}\n", finding_of(comparison, at));
  for (const std::string& line : describe_method(comparison)) fmt::print("{}\n", line);
  ChangeTable table(std::ranges::any_of(comparison.contrasts, &PairComparison::has_blocks), "", letters);
  for (const MetricRow& row : metric_rows(comparison)) table.add(printable(row.metric) + row.pairs, row.changes);
  table.print();
  for (std::size_t at = 0; at < comparison.contrasts.size(); ++at) print_contrast(comparison, at);
  const std::vector<std::string> assumed = notes_of(comparison, &FinishedRun::assumptions);
  if (!assumed.empty()) fmt::print("\nAssumed\n");
  for (const std::string& note : assumed) fmt::print("  - {}\n", printable(note));
}

std::vector<std::string> warnings_of(const Comparison& comparison) {
  std::vector<std::string> warnings;
  for (std::size_t at = 0; at < comparison.sides.size(); ++at) {
    for (const std::string& warning : comparison.sides[at].run.warnings) {
      if (at == 0 || std::ranges::count(comparison.sides.front().run.warnings, warning) == 0)
        warnings.push_back(letter_of(at) + ": " + printable(warning));
    }
  }
  for (const PairComparison& contrast : comparison.contrasts)
    std::ranges::copy(contrast.warnings, std::back_inserter(warnings));
  return warnings;
}

std::string comparison_as_json(const Comparison& comparison) {
  Json json = to_json(comparison, 0);
  json["replicas"] = comparison.method.replicas;
  const auto distance = distance_from_record(comparison.sides.front().run.summary, "A");
  json["record"] = distance ? Json(*distance) : Json();
  json["others"] = Json::array();
  for (std::size_t at = 1; at < comparison.contrasts.size(); ++at) json["others"].push_back(to_json(comparison, at));
  return json.dump(2);
}

void print_comparison_as_json(const Comparison& comparison) {
  print_warnings(comparison);
  fmt::print("{}\n", comparison_as_json(comparison));
}

}  // namespace joulesim::cli
