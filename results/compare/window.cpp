#include "results/compare/window.hpp"

#include <fmt/core.h>

#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "results/summary.hpp"

namespace joulesim {
namespace {

// For how long a row holds within the first `seconds` after the last end.
double span_of(std::span<const RestRecord> rows, std::size_t at, double seconds) {
  const double until = at + 1 < rows.size() ? std::min(seconds, to_seconds(rows[at + 1].after)) : seconds;
  return std::max(0.0, until - to_seconds(rows[at].after));
}

// What that time's own rates add to its bill at the run's mean rate.
double beyond_mean_rate(std::span<const RestRecord> rows, double seconds, double RestRecord::* rate, double mean) {
  double sum = 0;
  for (std::size_t at = 0; at < rows.size() && !std::isnan(rows[at].*rate) && std::isfinite(mean); ++at)
    sum += (rows[at].idle + rows[at].sleep + rows[at].transition).value * span_of(rows, at, seconds) *
           (rows[at].*rate - mean);
  return sum;
}

EnergySplit energy_afterwards(std::span<const RestRecord> rows, double seconds) {
  EnergySplit energy;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const double span = span_of(rows, at, seconds);
    energy.idle += Joules{rows[at].idle.value * span};
    energy.sleep += Joules{rows[at].sleep.value * span};
    energy.transition += Joules{rows[at].transition.value * span};
  }
  return energy;
}

double integral(const StoredSeries& series, const hdf5::Reals& values, Window window) {
  double sum = 0;
  for (std::size_t bin = 0; bin < values.size(); ++bin) {
    const double end = series.time[bin] + series.duration[bin];
    sum += values[bin] * std::max(0.0, std::min(end, window.to) - std::max(series.time[bin], window.from));
  }
  return sum;
}

// For a window of so many seconds.
void replace_totals(Figures& figures, double seconds) {
  const auto part = [&](const char* name) { return figures.has(name) ? figures[name] : 0; };
  for (const char* name : {"cost_hardware", "carbon_embodied_kg"}) {
    if (figures.has(name) && figures["makespan_s"] > 0)
      figures.set(name, figures[name] * seconds / figures["makespan_s"]);
  }
  if (figures.has("cost_total")) figures.set("cost_total", part("cost") + part("cloud_cost") + part("cost_hardware"));
  if (figures.has("carbon_total_kg")) figures.set("carbon_total_kg", part("carbon_kg") + part("carbon_embodied_kg"));
}

// What follows from energy does so at the run's mean rate.
void replace_energy(Figures& figures, double energy) {
  const double factor = figures["energy_j"] > 0 ? energy / figures["energy_j"] : 1;
  if (figures.has("cost_energy")) figures.set("cost", figures["cost"] + figures["cost_energy"] * (factor - 1));
  for (const char* name : {"energy_facility_j", "cost_energy", "carbon_kg"}) {
    if (figures.has(name)) figures.set(name, figures[name] * factor);
  }
  figures.set("energy_j", energy);
  derive_from_energy(figures);
}

}  // namespace

Window window_of(const FinishedRun& run, const Trim& trim) {
  if (!trim.any()) return {};
  const double last_submit = run.jobs.submit.back();
  const Window window{run.first_submit() + to_seconds(trim.warmup.value_or(Duration{})),
                      last_submit - to_seconds(trim.drain.value_or(Duration{}))};
  if (window.from < window.to) return window;
  throw InputError(
      "", "the warm-up and the drain leave no time",
      fmt::format("Jobs are submitted over {}: give shorter ones.", format_seconds(last_submit - run.first_submit())));
}

void trim_figures(const FinishedRun& run, Window window, const Figures& of_jobs, Figures& figures) {
  for (const char* name : {"work_core_seconds", "wait_mean_s", "wait_p95_s", "wait_max_s", "bounded_slowdown_mean",
                           "response_mean_s", "response_area_weighted_s", "energy_jobs_j"}) {
    figures.set(name, of_jobs[name]);
  }
  for (const char* name : {"energy_idle_j", "energy_sleep_j", "energy_transition_j", "recorded_wait_mean_s"})
    figures.erase(name);
  const double core_seconds = integral(run.series, run.series.cores_busy, window);
  figures.set("core_seconds", core_seconds);
  figures.set("utilization", core_seconds / (figures["cores"] * (window.to - window.from)));
  const auto after_the_end = [&](double time) {
    return energy_afterwards(run.afterwards, time - run.first_submit() - run.makespan()).total().value;
  };
  replace_energy(
      figures, integral(run.series, run.series.power, window) + after_the_end(window.to) - after_the_end(window.from));
  replace_totals(figures, window.to - window.from);
}

Figures drawn_out(const Figures& own, std::span<const RestRecord> afterwards, double seconds) {
  Figures figures = own;
  if (afterwards.empty() || seconds <= figures["makespan_s"]) return figures;
  const EnergySplit more = energy_afterwards(afterwards, seconds - figures["makespan_s"]);
  figures.set("energy_idle_j", figures["energy_idle_j"] + more.idle.value);
  figures.set("energy_sleep_j", figures["energy_sleep_j"] + more.sleep.value);
  figures.set("energy_transition_j", figures["energy_transition_j"] + more.transition.value);
  replace_energy(figures, figures["energy_j"] + more.total().value);
  const auto correct = [&](const char* name, const char* of_energy, double RestRecord::* rate) {
    if (!figures.has(of_energy)) return;
    const double mean = own[of_energy] / own["energy_j"];
    figures.set(name, figures[name] + beyond_mean_rate(afterwards, seconds - figures["makespan_s"], rate, mean));
  };
  correct("cost", "cost_energy", &RestRecord::cost);
  correct("cost_energy", "cost_energy", &RestRecord::cost);
  correct("carbon_kg", "carbon_kg", &RestRecord::carbon_kg);
  replace_totals(figures, seconds);
  return figures;
}

void derive_from_energy(Figures& figures) {
  const Joules energy{figures["energy_j"]};
  figures.set("energy_per_core_hour_j", for_a_core_hour(energy, figures["work_core_seconds"]));
  figures.set("energy_delay_js", energy.value * figures["response_mean_s"]);
}

}  // namespace joulesim
