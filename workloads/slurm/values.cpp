#include "workloads/slurm/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "text/parse.hpp"

namespace joulesim::slurm {
namespace {

std::int64_t as_count(std::string_view text) {
  return std::clamp<std::int64_t>(parse_integer(text).value_or(0), 0, 1'000'000);
}

using Option = std::pair<std::string_view, std::string_view>;

// Those before the script's name. What follows it is the script's own.
std::vector<Option> options_of(std::string_view command) {
  static const std::vector<std::string_view> without_value = split(
      "-H -k -O -Q -s -v -W --contiguous --exclusive --get-user-env --hold --ignore-pbs --nice --no-kill --no-requeue "
      "--overcommit --oversubscribe --parsable --pty --quiet --reboot --requeue --spread-job --use-min-nodes "
      "--verbose --wait",
      " ");
  const std::vector<std::string_view> words = split(command, " '\"");
  std::vector<Option> options;
  for (std::size_t at = 1; at < words.size() && words[at].starts_with('-'); ++at) {
    std::string_view value = words[at];
    const bool is_long = value.starts_with("--");
    const std::string_view name = is_long ? take_until(value, "=") : value.substr(0, 2);
    if (!is_long) value.remove_prefix(name.size());
    if (value.empty() && std::ranges::count(without_value, name) == 0 && at + 1 < words.size()) value = words[++at];
    options.emplace_back(name, value);
  }
  return options;
}

}  // namespace

std::optional<Duration> parse_time_span(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  const bool has_days = text.find('-') != std::string_view::npos;
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  if (colons == 0 && !has_days) return parse_number(text) ? parse_duration(std::string(text) + "m") : std::nullopt;
  if (colons == 2 || (colons == 1 && !has_days)) return parse_duration(text);
  return parse_duration(std::string(text) + (colons == 0 ? ":0:0" : ":0"));
}

std::optional<double> parse_scaled(std::string_view text, double base) {
  const std::size_t power = text.empty() ? std::string_view::npos : std::string_view("KMGTP").find(text.back());
  if (power == std::string_view::npos) return parse_number(text);
  const auto number = parse_number(text.substr(0, text.size() - 1));
  return number ? std::optional(*number * std::pow(base, power + 1)) : std::nullopt;
}

std::string_view tres_value(std::string_view tres, std::string_view name) {
  while (!tres.empty()) {
    std::string_view item = take_until(tres, ",");
    if (take_until(item, "=") == name) return item;
  }
  return {};
}

std::int64_t gpus_in_tres(std::string_view tres) {
  if (const std::string_view all = tres_value(tres, "gres/gpu"); !all.empty()) return as_count(all);
  std::int64_t typed = 0;
  while (!tres.empty()) {
    std::string_view item = take_until(tres, ",");
    if (take_until(item, "=").starts_with("gres/gpu:")) typed += as_count(item);
  }
  return typed;
}

std::string gpu_type_in_tres(std::string_view tres) {
  constexpr std::string_view typed = "gres/gpu:";
  const std::size_t first = tres.find(typed);
  if (first == std::string_view::npos || first != tres.rfind(typed)) return {};
  tres.remove_prefix(first + typed.size());
  return std::string(take_until(tres, "=,"));
}

std::int64_t gpus_in_gres(std::string_view gres, std::string* model) {
  std::int64_t count = 0;
  std::set<std::string_view> models;
  for (std::string_view item : split(gres, ",")) {
    const std::vector<std::string_view> parts = split(take_until(item, "("), ":");
    if (parts.empty() || parts.front() != "gpu") continue;
    const bool has_count = parse_integer(parts.back()).has_value();
    count += has_count ? as_count(parts.back()) : 1;
    if (parts.size() > (has_count ? 2 : 1) && parts[1] != "no_consume") models.insert(parts[1]);
  }
  if (model != nullptr && models.size() == 1) *model = *models.begin();
  return count;
}

std::string_view option_in(std::string_view command, std::string_view long_name, std::string_view short_name) {
  constexpr std::size_t shortest_abbreviation = 5;
  for (const auto& [name, value] : options_of(command)) {
    if (name == short_name || (name.size() >= shortest_abbreviation && long_name.starts_with(name))) return value;
  }
  return {};
}

bool is_exclusive(std::string_view command) {
  return std::ranges::count(options_of(command), Option{"--exclusive", ""}) > 0;
}

std::string as_condition(std::string_view dependency, std::string_view own_name) {
  const std::string_view joint = dependency.find('?') != std::string_view::npos ? "||" : "&&";
  std::string condition;
  const auto add = [&](const std::string& term) { condition.append(condition.empty() ? "" : joint).append(term); };
  bool is_singleton = false;
  for (std::string_view part : split(dependency, ",?")) {
    const std::string_view type = take_until(part, ":");
    if (type == "singleton" && !std::exchange(is_singleton, true)) add(fmt::format("'{}'", own_name));
    if (parse_integer(type)) add(std::string(type));
    for (std::string_view job : split(part, ":")) {
      job = take_until(job, "+");
      const std::string_view id = take_until(job, "_");
      const std::string_view task = type == "aftercorr" ? "*" : job;
      add(fmt::format("{}({}{})", type == "after" ? "started" : "ended", id,
                      task.empty() ? "" : fmt::format("[{}]", task)));
    }
  }
  return condition;
}

}  // namespace joulesim::slurm
