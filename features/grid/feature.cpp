// The electricity grid: the bill and the carbon of the site's power, and holding flexible jobs for better hours.
#include "scenario/feature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "features/grid/config.hpp"
#include "models/energy/energy_records.hpp"
#include "models/energy/utility_meter.hpp"
#include "models/job_filter.hpp"
#include "results/jobs_table.hpp"
#include "scenario/outlier_notes.hpp"
#include "sim/energy/idle_tail.hpp"
#include "sim/energy/power_observer.hpp"
#include "sim/rules/rules.hpp"
#include "text/format.hpp"

namespace joulesim {
namespace {

// Computes cost and carbon as exact integrals of power times the grid's price and carbon intensity.
class Billing final : public PowerObserver {
 public:
  Billing(const Grid& grid, std::size_t jobs, Bill& bill) : bill_(bill), meter_(bill.grid, bill.months) {
    bill.grid = grid;
    bill.jobs.resize(jobs);
  }

  void cluster_drew(Time from, Time to, Watts power) override {
    if (bill_.readings.empty() || bill_.readings.back().power != power) bill_.readings.push_back({from, power});
    bill_.grid.require_cover(bill_.readings.front().time, to);
    meter_.add(from, to, power);
  }

  void job_drew(JobId job, Time from, Time to, Watts power) override {
    if (from < to) bill_.jobs[job] += price_of(bill_.grid, from, to, power);
  }

 private:
  Bill& bill_;
  UtilityMeter meter_;
};

struct HoldRecords {
  std::int64_t jobs = 0;
  double seconds = 0;  // Summed over those jobs.
};

// Holds a job until the start time, within `max_delay`, that minimizes the mean of `series` over its walltime limit.
class GridHold final : public Process, public Gate {
 public:
  GridHold(const State& state, const StepSeries& series, Duration max_delay, JobFilter flexible, HoldRecords& records)
      : state_(state),
        series_(series),
        max_delay_(max_delay),
        flexible_(std::move(flexible)),
        records_(records),
        release_(state.jobs.all.size(), Time::min()) {}

  void on_submit(JobId job) override {
    if (!flexible_.admits(job)) return;
    const Time earliest = std::max(state_.now, state_.jobs.request(job).begin);
    release_[job] = best_start(earliest, state_.jobs[job].limit);
    if (release_[job] == earliest) return;
    ++records_.jobs;
    records_.seconds += to_seconds(release_[job] - earliest);
  }

  Verdict judge_job(JobId job) override {
    return release_[job] <= state_.now ? Verdict::go()
                                       : Verdict::wait(Cause::hold, "it is held for a better hour", release_[job]);
  }

 private:
  // The integral is linear in the start until either end of the job meets a step, so only such starts can be best.
  [[nodiscard]] Time best_start(Time earliest, Duration length) const {
    const Time latest = std::min(earliest + max_delay_, series_.end() - length);
    if (latest <= earliest) return earliest;
    Time best = earliest;
    double least = series_.integral(earliest, earliest + length);
    for (Time start = earliest; start < latest;) {
      start = std::min({latest, series_.next_change(start), series_.next_change(start + length) - length});
      const double sum = series_.integral(start, start + length);
      if (sum < least - 1e-9 * std::abs(least)) {  // Not for a rounding error.
        best = start;
        least = sum;
      }
    }
    return best;
  }

  const State& state_;
  const StepSeries& series_;
  Duration max_delay_;
  JobFilter flexible_;
  HoldRecords& records_;
  IdVector<JobId, Time> release_;
};

class GridFeature final : public Feature {
 public:
  GridFeature(Scenario& scenario, const std::string& folder)
      : config_(GridConfig::read(scenario.settings, folder, scenario.zone, scenario.notes)) {
    if (config_ && config_->file) scenario.site_files.push_back(config_->file->input());
  }

  void install(const FeatureContext& run, Simulation& simulation) override {
    if (!config_) return;
    const State& state = simulation.state();
    const auto& jobs = state.jobs.all;
    grid_ = config_->grid(state.zone, jobs.front().submit, run.scenario.notes);
    naming_outliers(run.result.workload, state.zone,
                    [&] { grid_->require_cover(jobs.front().submit, jobs.back().submit); });
    simulation.add(std::make_unique<Billing>(*grid_, jobs.size(), run.result.bill.emplace()));
    if (const auto& hold = config_->hold) {
      simulation.add(std::make_unique<GridHold>(state, hold->for_carbon ? *grid_->carbon : *grid_->price,
                                                hold->max_delay, JobFilter(hold->table, state.jobs, run.scenario.notes),
                                                run.result.of_features.add<HoldRecords>()));
    }
  }

  void finish(const FeatureContext& run, const Simulation& /*simulation*/) override {
    if (run.result.bill) price_idle_tail(*run.result.bill, run.result.records);
  }

 private:
  std::optional<GridConfig> config_;
  std::optional<Grid> grid_;
};

MetricValue mean_hold(const Result& result) {
  if (!result.of_features.has<HoldRecords>()) return std::nullopt;
  const auto& holds = result.of_features.get<HoldRecords>();
  return holds.jobs > 0 ? holds.seconds / static_cast<double>(holds.jobs) : no_figure;
}

void describe_bill(const Result& result, std::vector<SummaryLine>& lines) {
  const Bill& bill = *result.bill;
  const Bill::Month all = bill.total();
  const auto money = [&](double amount) { return format_money(amount, bill.grid.currency); };
  if (bill.grid.pue != 1)
    lines.emplace_back(SummaryLine::Section::energy, "Facility",
                       fmt::format("{} at a PUE of {}", format_energy(all.energy), bill.grid.pue));
  if (bill.has_cost()) {
    const std::string parts =
        fmt::format(" (energy {}, demand charge {})", money(all.use.cost), money(all.demand_cost));
    lines.emplace_back(SummaryLine::Section::energy, "Cost",
                       money(all.use.cost + all.demand_cost) + (all.demand_cost > 0 ? parts : ""));
  }
  if (bill.has_carbon())
    lines.emplace_back(SummaryLine::Section::energy, "Carbon", format_amount(all.use.carbon_kg) + " kg CO2e");
  if (const MetricValue mean = mean_hold(result)) {
    const std::int64_t jobs = result.of_features.get<HoldRecords>().jobs;
    lines.emplace_back(
        SummaryLine::Section::waiting, "Held",
        format_count(jobs, "job") + " for better hours" + (jobs > 0 ? ", for a mean of " + format_seconds(*mean) : ""));
  }
}

void add_job_bills(const Result& result, hdf5::Table& jobs) {
  add_bill_columns(*result.bill, jobs, [&](std::size_t row) { return result.bill->jobs[JobId{row}]; });
}

void write_months(const Result& result, hdf5::Writer& file) {
  const Bill& bill = *result.bill;
  const std::vector<Bill::Month>& rows = bill.months;
  hdf5::Table table(rows.size());
  table.column("month", [&](std::size_t row) { return std::string_view(rows[row].name); })
      .column("energy_facility_j", [&](std::size_t row) { return rows[row].energy.value; })
      .column("power_peak_facility_w", [&](std::size_t row) { return rows[row].peak.value; });
  add_bill_columns(bill, table, [&](std::size_t row) {
    return Bill::Share{rows[row].use.cost + rows[row].demand_cost, rows[row].use.carbon_kg};
  });
  if (bill.has_cost()) table.column("cost_demand", [&](std::size_t row) { return rows[row].demand_cost; });
  file.table("months", table);
}

std::vector<MetricInfo> grid_metrics() {
  using enum MetricUnit;
  using enum Prefer;
  return {
      {"energy_facility_j", "Energy of the facility", joules, lower,
       [](const Result& r) { return r.bill->total().energy.value; }, "", Follows::work},
      {"cost", "Cost", money, lower,
       [](const Result& r) {
         return r.bill->has_cost() ? MetricValue(r.bill->total().use.cost + r.bill->total().demand_cost) : std::nullopt;
       },
       "The sum of the next two, if the grid has a price or a demand charge.", Follows::work},
      {"cost_energy", "Cost of energy", money, lower,
       [](const Result& r) { return r.bill->has_cost() ? MetricValue(r.bill->total().use.cost) : std::nullopt; }, "",
       Follows::work},
      {"cost_demand", "Demand charge", money, lower,
       [](const Result& r) { return r.bill->has_cost() ? MetricValue(r.bill->total().demand_cost) : std::nullopt; }, "",
       Follows::work},
      {"carbon_kg", "Carbon (CO2e)", kg, lower,
       [](const Result& r) { return r.bill->has_carbon() ? MetricValue(r.bill->total().use.carbon_kg) : std::nullopt; },
       "If the grid has a carbon intensity.", Follows::work},
      {"jobs_held", "Jobs held", count, neither,
       [](const Result& r) {
         return r.of_features.has<HoldRecords>() ? MetricValue(r.of_features.get<HoldRecords>().jobs) : std::nullopt;
       },
       "Only with `grid.hold`."},
      {"hold_mean_s", "Mean hold of those jobs", seconds, neither, mean_hold},
  };
}

const FeatureRegistration<GridFeature> registration({
    .order = 110,
    .keys = {"grid"},
    .outputs = {.heading = "With a [grid](cost-and-carbon.md)",
                .applies_to = [](const Result& r) { return r.bill.has_value(); },
                .metrics = grid_metrics(),
                .add_summary_lines = describe_bill,
                .add_job_columns = add_job_bills,
                .write_tables = write_months},
});

}  // namespace
}  // namespace joulesim
