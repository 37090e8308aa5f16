// The report's text and tables, which need no script. Its charts are drawn by web/.
#include <fmt/core.h>

#include <array>

#include "results/compare/wording.hpp"
#include "results/metrics/metric_table.hpp"
#include "results/report/chart_data.hpp"
#include "results/report/html.hpp"
#include "results/report/report.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

// The rows of the table of figures that are shown unfolded.
constexpr auto headlines = std::to_array<std::string_view>(
    {"jobs", "jobs_killed", "jobs_rejected", "jobs_unfinished", "utilization", "wait_mean_s", "recorded_wait_mean_s",
     "wait_p95_s", "response_mean_s", "bounded_slowdown_mean", "energy_j", "energy_jobs_j", "power_peak_w", "cost",
     "carbon_kg", "cost_total", "carbon_total_kg"});

std::string opening(const Comparison& comparison) {
  std::string html =
      element("h1", comparison.contrasts.empty() ? finding_of(comparison.sides.front()) : finding_of(comparison, 0));
  for (std::size_t at = 1; at < comparison.contrasts.size(); ++at)
    html += "<p class=finding>" + escaped(finding_of(comparison, at)) + "</p>";
  html += "<ul class=runs>";
  for (std::size_t at = 0; at < comparison.sides.size(); ++at)
    html += fmt::format("<li><b data-run={}>{}:</b> {}</li>", at, letter_of(at), escaped(comparison.sides[at].name));
  html += "</ul>\n";
  std::vector<std::string> assumptions = notes_of(comparison, &FinishedRun::assumptions);
  if (assumptions.empty()) assumptions.emplace_back("None: the scenario gives all that the model needs.");
  std::vector<std::string> care = describe_method(comparison);
  if (comparison.method.replicas > 0)
    care.emplace_back("The charts show each run with its submit times as recorded, not a replica.");
  for (const PairComparison& contrast : comparison.contrasts)
    care.insert(care.end(), contrast.warnings.begin(), contrast.warnings.end());
  for (const auto& notes : {caveats_of(comparison), notes_of(comparison, &FinishedRun::warnings)})
    care.insert(care.end(), notes.begin(), notes.end());
  return html + list_of("Assumptions", assumptions) + list_of("Take care", care);
}

std::vector<MetricRow> rows_of(const Comparison& comparison) {
  if (!comparison.contrasts.empty()) return metric_rows(comparison);
  std::vector<MetricRow> rows;
  for (const auto& [name, value] : comparison.sides.front().samples.plain.all().entries()) {
    if (!std::isnan(value) && name != "first_submit_s") rows.push_back({name, value});
  }
  return rows;
}

std::string figure_cell(const std::string& metric, double value, double beside) {
  return fmt::format(R"(<td data-metric="{}" data-value="{}">{}</td>)", escaped(metric), value,
                     format_metric(metric, value, beside));
}

std::string table_row(std::string_view label, const MetricRow& row) {
  std::string html = "<tr>" + element("th", std::string(label) + row.pairs) +
                     figure_cell(row.metric, row.a, nearest_to_a(row.changes, row.a));
  for (const Change* change : row.changes) {
    if (change == nullptr) {
      html += "<td></td><td></td>";
      continue;
    }
    std::string interval = format_interval(*change);
    if (const std::string won = format_blocks_won(*change); !won.empty())
      interval += fmt::format("{}won {} blocks", interval.empty() ? "" : "; ", won);
    const std::string size =
        change->verdict == Finding::same ? "" : format_change(row.metric, change->difference.mean, row.a);
    html += figure_cell(row.metric, change->b,
                        change->verdict == Finding::same ? nearest_to_a(row.changes, row.a) : row.a) +
            fmt::format("<td class=change>{0} <span class={1}>{2}</span>{3}</td>", size, to_text(change->verdict),
                        shown_verdict(*change), interval.empty() ? "" : element("small", interval));
  }
  return html + "</tr>\n";
}

// The row with each run's energy over its own makespan, as `run` prints it. Other rows use the common window.
std::string own_energy_row(const Comparison& comparison) {
  std::string html = "<tr><th>Energy of the run alone, first submit to last end</th>";
  for (const Side& side : comparison.sides) {
    const double energy = side.run.summary["energy_j"];
    html += element("td", format_metric("energy_j", energy)) + (&side != &comparison.sides.front() ? "<td></td>" : "");
  }
  return html + "</tr>\n";
}

std::string figures(const Comparison& comparison) {
  std::string head = "<div class=wide><table><tr><th></th><th>A</th>";
  for (std::size_t at = 1; at < comparison.sides.size(); ++at)
    head += fmt::format("<th>{}</th><th class=change>against A</th>", letter_of(at));
  head += "</tr>\n";
  const std::vector<MetricRow> rows = rows_of(comparison);
  std::string html = "<h2>Figures</h2>" + head;
  for (const std::string_view metric : headlines) {
    for (const MetricRow& row : rows) {
      if (row.metric == metric && !(metric.starts_with("jobs_") && row.a == 0 && row.changes.empty()))
        html += table_row(metric_info(metric).label, row);
    }
  }
  html += "</table></div><details><summary>All metrics</summary>" + head;
  for (const MetricRow& row : rows) html += table_row(row.metric, row);
  return html + own_energy_row(comparison) + "</table></div></details>\n";
}

std::string differences(const Comparison& comparison) {
  std::string html;
  for (std::size_t at = 0; at < comparison.contrasts.size(); ++at) {
    const PairComparison& contrast = comparison.contrasts[at];
    std::vector<std::string> items;
    items.reserve(contrast.settings.size() + 1);
    for (const auto& [key, a, b, without_effect] : contrast.settings) {
      items.push_back(fmt::format("{} is {} in A, and {} in {}.{}", key, a.value_or("not set"), b.value_or("not set"),
                                  letter_of(at + 1),
                                  without_effect.empty() ? "" : " That had no effect: " + without_effect + "."));
    }
    if (const auto& divergence = contrast.divergence) {
      items.push_back(fmt::format("The schedules first differ at {}: {}.",
                                  comparison.sides.front().run.zone.iso(divergence->time), divergence->text));
    }
    html += list_of(fmt::format("How {} differs from A", letter_of(at + 1)), items);
  }
  return html;
}

std::string against_record(const Fidelity& fidelity, const TimeZone& zone) {
  std::string html = "<h2>A against the record</h2><ul>" + element("li", finding_of(fidelity));
  for (const Fidelity::Hint& hint : fidelity.hints) html += element("li", hint.text);
  html += "</ul><details><summary>Waits, load and energy beside the record</summary>";
  for (const TextTable& table : tables_of(fidelity, zone)) {
    html += "<p><div class=wide><table>";
    for (const std::vector<std::string>& row : table) {
      html += "<tr>";
      for (const std::string& cell : row)
        html += element(&row == table.data() || &cell == row.data() ? "th" : "td", cell);
      html += "</tr>\n";
    }
    html += "</table></div>";
  }
  return html + "</details>\n";
}

}  // namespace

std::string report_page(const Comparison& comparison, bool with_record) {
  const Side& first = comparison.sides.front();
  const auto fidelity =
      with_record ? std::optional(fidelity_of(first.run, comparison.method.trim, first.name)) : std::nullopt;
  return whole_page(comparison.sides.front().name,
                    opening(comparison) + figures(comparison) + differences(comparison) +
                        (fidelity ? against_record(*fidelity, first.run.zone) : ""),
                    Charts::of_runs, chart_data(comparison, fidelity));
}

}  // namespace joulesim
