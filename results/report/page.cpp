// The report's text and tables, which need no script. Its charts are drawn by web/.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/text/strings.hpp"
#include "results/compare/metrics.hpp"
#include "results/compare/wording.hpp"
#include "results/report/chart_data.hpp"
#include "results/report/html.hpp"
#include "results/report/report.hpp"

namespace joulesim {
namespace {

struct Headline {
  std::string_view metric;
  std::string_view label;
};

constexpr auto headlines = std::to_array<Headline>({{"jobs", "Jobs"},
                                                    {"jobs_killed", "Jobs killed"},
                                                    {"jobs_rejected", "Jobs rejected"},
                                                    {"jobs_unfinished", "Jobs unfinished"},
                                                    {"utilization", "Utilization"},
                                                    {"wait_mean_s", "Mean wait"},
                                                    {"recorded_wait_mean_s", "Mean wait, as recorded"},
                                                    {"wait_p95_s", "95th percentile of waits"},
                                                    {"response_mean_s", "Mean response time"},
                                                    {"bounded_slowdown_mean", "Mean bounded slowdown"},
                                                    {"energy_j", "Energy of the cluster"},
                                                    {"energy_jobs_j", "Energy of the jobs"},
                                                    {"power_peak_w", "Peak power"},
                                                    {"cost", "Cost"},
                                                    {"carbon_kg", "Carbon (CO2e)"},
                                                    {"cost_total", "Cost with the hosts' own"},
                                                    {"carbon_total_kg", "Carbon with that embodied"}});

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
  if (comparison.method.replicas > 0) care.emplace_back("The charts show the runs themselves, without a shake.");
  for (const Contrast& contrast : comparison.contrasts)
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

// What `run` printed, which the common window changes.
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
  for (const auto& [metric, label] : headlines) {
    for (const MetricRow& row : rows) {
      if (row.metric == metric && !(metric.starts_with("jobs_") && row.a == 0 && row.changes.empty()))
        html += table_row(label, row);
    }
  }
  html += "</table></div><details><summary>All metrics</summary>" + head;
  for (const MetricRow& row : rows) html += table_row(row.metric, row);
  return html + own_energy_row(comparison) + "</table></div></details>\n";
}

std::string differences(const Comparison& comparison) {
  std::string html;
  for (std::size_t at = 0; at < comparison.contrasts.size(); ++at) {
    const Contrast& contrast = comparison.contrasts[at];
    std::vector<std::string> items;
    items.reserve(contrast.settings.size() + 1);
    for (const auto& [key, a, b, without_effect] : contrast.settings) {
      items.push_back(fmt::format("{} is {} in A, and {} in {}.{}", key, a.value_or("not set"), b.value_or("not set"),
                                  letter_of(at + 1),
                                  without_effect.empty() ? "" : " That decided nothing: " + without_effect + "."));
    }
    if (const auto& parting = contrast.parting) {
      items.push_back(
          fmt::format("The runs part at {}: {}.", comparison.sides.front().run.zone.iso(parting->time), parting->text));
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
