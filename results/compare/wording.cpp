#include "results/compare/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/metrics.hpp"

namespace joulesim {
namespace {

std::string size_of(const Change& change) {
  return format_change(change.metric, std::abs(change.difference.mean), change.a).substr(1);
}

bool is_noise(const Change& change) { return change.difference.low <= 0 && change.difference.high >= 0; }

std::string about_energy(const Change& energy) {
  if (energy.verdict == Finding::same) return "uses the same energy";
  if (is_noise(energy)) return "uses the same energy within noise";
  return fmt::format("uses {} {} energy", size_of(energy), energy.difference.mean < 0 ? "less" : "more");
}

std::string about_waits(const Change& wait) {
  if (wait.verdict == Finding::same) return "its mean wait is the same";
  const std::string both = fmt::format("{} against {}", format_metric(wait.metric, wait.b, wait.a),
                                       format_metric(wait.metric, wait.a, wait.b));
  if (std::isnan(wait.difference.mean)) return "its mean wait is " + both;
  if (is_noise(wait)) return fmt::format("its mean wait is the same within noise ({})", both);
  return fmt::format("its mean wait is {} {} ({})", size_of(wait), wait.difference.mean < 0 ? "shorter" : "longer",
                     both);
}

bool is_nothing(double value) { return value == 0 || std::isnan(value); }

}  // namespace

std::string finding_of(const Side& side) {
  const Figures& figures = side.samples.plain.all();
  const auto shown = [&](std::string_view metric) { return format_metric(metric, figures[metric]); };
  const auto count = [&](std::string_view metric, std::string_view noun) {
    return format_count(std::llround(figures[metric]), noun);
  };
  const std::int64_t lost = std::llround(figures["jobs"] - figures["jobs_done"]);
  return fmt::format("{} on {} took {} at a utilization of {}, and {}{}.", count("jobs", "job"), count("cores", "core"),
                     shown("energy_j"), shown("utilization"),
                     std::isnan(figures["wait_mean_s"]) ? "none started" : "waited a mean of " + shown("wait_mean_s"),
                     lost > 0 ? fmt::format("; {} did not get done", format_count(lost)) : "");
}

std::string finding_of(const Comparison& comparison, std::size_t contrast) {
  const Contrast& own = comparison.contrasts[contrast];
  const std::string letter = letter_of(contrast + 1);
  const Change* energy = own.find("energy_j");
  const Change* wait = own.find("wait_mean_s");
  const Change* done = own.find("jobs_done");
  const auto is_same = [](const Change& change) { return change.verdict == Finding::same; };
  if (std::ranges::all_of(own.metrics, is_same)) return letter + " is the same as A in every figure.";
  if (energy == nullptr || wait == nullptr || done == nullptr) return letter + " differs from A.";
  std::string text = fmt::format("Against A, {} {}, and {}", letter, about_energy(*energy), about_waits(*wait));
  if (const double more = done->difference.mean; more != 0)
    text += fmt::format("; it gets {} {} jobs done", format_amount(std::abs(more)), more < 0 ? "fewer" : "more");
  return text + ".";
}

std::vector<std::string> describe_method(const Comparison& comparison) {
  const Method& method = comparison.method;
  std::vector<std::string> lines;
  if (method.replicas > 0) {
    lines.push_back(fmt::format("Figures are means of {} replicas, with submits moved by up to {}. Intervals are 95%.",
                                method.replicas, format_duration(method.shake)));
  } else if (!comparison.contrasts.empty()) {
    lines.emplace_back("These are single runs, so a change may be noise. --replicas 20 tells.");
  }
  if (method.trim.any()) {
    lines.push_back(fmt::format(
        "Waits, responses, utilization and energy cover the time from {} after the first submit to {} before the last.",
        format_duration(method.trim.warmup.value_or(Duration{})),
        format_duration(method.trim.drain.value_or(Duration{}))));
  } else if (!comparison.contrasts.empty()) {
    lines.push_back(
        fmt::format("Energy, cost and carbon cover the same {}: a cluster that is done sooner stands empty.",
                    format_seconds(comparison.window_seconds)));
  }
  return lines;
}

std::vector<std::string> notes_of(const Comparison& comparison, std::vector<std::string> FinishedRun::* kind) {
  std::vector<std::string> seen;
  std::vector<std::string> notes;
  for (const Side& side : comparison.sides) {
    for (const std::string& note : side.run.*kind) {
      if (std::ranges::count(seen, note) > 0) continue;
      seen.push_back(note);
      std::vector<std::string> letters;
      for (std::size_t at = 0; at < comparison.sides.size(); ++at) {
        if (std::ranges::count(comparison.sides[at].run.*kind, note) > 0) letters.push_back(letter_of(at));
      }
      notes.push_back(letters.size() == comparison.sides.size() ? note : list_some(letters, 26) + ": " + note);
    }
  }
  return notes;
}

std::string format_interval(const Change& change) {
  const Estimate& estimate = change.difference;
  if (!(estimate.low < estimate.high)) return "";
  return format_change(change.metric, estimate.low, change.a) + " to " +
         format_change(change.metric, estimate.high, change.a);
}

std::string_view shown_verdict(const Change& change, const Method& method) {
  const bool can_tell = method.replicas > 0 && preference(change.metric) != Prefer::neither;
  if (can_tell && change.verdict == Finding::inconclusive && !is_noise(change)) return "not judged";
  return can_tell || change.verdict == Finding::same ? to_text(change.verdict) : "";
}

double nearest_to_a(std::span<const Change* const> changes, double a) {
  double nearest = a;
  for (const Change* change : changes) {
    if (change == nullptr || change->verdict == Finding::same || std::isnan(change->b)) continue;
    if (nearest == a || std::abs(change->b - a) < std::abs(nearest - a)) nearest = change->b;
  }
  return nearest;
}

std::vector<MetricRow> metric_rows(const Comparison& comparison) {
  std::vector<MetricRow> rows;
  for (const Contrast& contrast : comparison.contrasts) {
    for (const Change& change : contrast.metrics) {
      if ((is_nothing(change.a) && is_nothing(change.b)) ||
          std::ranges::count(rows, change.metric, &MetricRow::metric) > 0)
        continue;
      MetricRow& row = rows.emplace_back(change.metric, change.a);
      for (const Contrast& any : comparison.contrasts) row.changes.push_back(any.find(change.metric));
    }
  }
  return rows;
}

}  // namespace joulesim
