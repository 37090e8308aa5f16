#include "results/check/rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "results/metrics/metric_table.hpp"
#include "text/error.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

// In the order of Rule::Test.
constexpr std::array<std::string_view, 6> operators{"<=", ">=", "==", "!=", "<", ">"};

struct Suffix {
  MetricUnit of_metric;
  std::string_view unit;
  double size = 1;
};

constexpr std::array<Suffix, 10> suffixes{{{MetricUnit::joules, "mwh", 1000 * joules_in_a_kwh},
                                           {MetricUnit::joules, "kwh", joules_in_a_kwh},
                                           {MetricUnit::joules, "wh", 3600},
                                           {MetricUnit::joules, "mj", 1e6},
                                           {MetricUnit::joules, "kj", 1e3},
                                           {MetricUnit::joules, "j", 1},
                                           {MetricUnit::watts, "mw", 1e6},
                                           {MetricUnit::watts, "kw", 1000},
                                           {MetricUnit::watts, "w", 1},
                                           {MetricUnit::kg, "kg", 1}}};

[[noreturn]] void fail(const Rule& rule, const std::string& cause, const std::string& remedy) {
  throw InputError(rule.where, fmt::format("the rule {} {}", quote(rule.text), cause), remedy);
}

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  return take_until(text, " \t");
}

std::optional<double> absolute_limit(std::string_view metric, std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  MetricUnit unit = metric_info(metric).unit;
  if (unit == MetricUnit::joules_per_core_hour) unit = MetricUnit::joules;
  if (const auto duration = unit == MetricUnit::seconds ? parse_duration(text) : std::nullopt)
    return to_seconds(*duration);
  for (const Suffix& suffix : suffixes) {
    if (unit != suffix.of_metric || !to_lower(text).ends_with(suffix.unit)) continue;
    if (text.find('m') != std::string_view::npos) return std::nullopt;  // Mega is M.
    const auto number = parse_number(trim(text.substr(0, text.size() - suffix.unit.size())));
    return number ? std::optional(*number * suffix.size) : std::nullopt;
  }
  return std::nullopt;
}

void read_limit(Rule& rule, std::string_view text) {
  rule.relative = text.ends_with('%');
  const bool has_plus = text.starts_with('+');
  const std::string_view figure =
      trim(text.substr(has_plus ? 1 : 0, text.size() - (has_plus ? 1 : 0) - (rule.relative ? 1 : 0)));
  const auto limit = rule.relative ? parse_number(figure) : absolute_limit(rule.metric, figure);
  if (!limit || (has_plus && figure.starts_with('-'))) {
    fail(
        rule, text.empty() ? "has no limit" : "cannot have the limit " + quote(text),
        R"(Give a number, a percentage with a sign, or an amount such as "4h" or "500kWh". "for user NAME" may follow.)");
  }
  if (rule.relative ? !has_plus && !figure.starts_with('-') : has_plus) {
    fail(rule, "could be meant as relative or as absolute",
         "Write +5% or -5% for a change from the baseline, or a plain number such as 0.6 for the figure itself.");
  }
  rule.limit = rule.relative ? *limit / 100 : *limit;
}

// Removes "for user NAME" from the end.
void read_group(Rule& rule, std::string_view& text) {
  const std::size_t at = text.find(" for ");
  if (at == std::string_view::npos) return;
  std::string_view name = text.substr(at + 5);
  const std::string_view kind = take_word(name);
  name = trim(name);
  if ((kind != "user" && kind != "queue") || name.empty())
    fail(rule, "names no user or queue", R"(End it with "for user NAME" or "for queue NAME".)");
  if (name.size() > 1 && name.front() == name.back() && (name.front() == '"' || name.front() == '\''))
    name = name.substr(1, name.size() - 2);
  rule.group = {kind == "user" ? Group::Kind::user : Group::Kind::queue, to_utf8(name)};
  text = trim(text.substr(0, at));
}

}  // namespace

Rule parse_rule(const Setting& text) {
  Rule rule{to_utf8(trim(text.as_text())), text.origin().where};
  std::string_view rest = rule.text;
  read_group(rule, rest);
  if (rest == "identical") return rule;
  const std::size_t at = std::min(rest.find_first_of("<>=!"), rest.size());
  const auto* sign = std::ranges::find_if(operators, [&](auto any) { return rest.substr(at).starts_with(any); });
  if (sign == operators.end() || at == 0) {
    fail(rule, "does not parse",
         R"(Write it like "energy_j <= +1%", "jobs_rejected == 0" or "identical", with <, <=, ==, !=, >= or >.)");
  }
  rule.test = static_cast<Rule::Test>(sign - operators.begin());
  rule.metric = trim(rest.substr(0, at));
  if (std::ranges::count(metric_names(), rule.metric) == 0) {
    fail(rule, "has the unknown metric " + quote(rule.metric),
         did_you_mean(rule.metric, metric_names()).value_or("`joulesim metrics` lists them."));
  }
  read_limit(rule, trim(rest.substr(at + sign->size())));
  return rule;
}

}  // namespace joulesim
