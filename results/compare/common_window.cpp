#include "results/compare/common_window.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace joulesim {
namespace {

double or_zero(double value) { return std::isfinite(value) ? value : 0; }

// What each second of the empty cluster adds, while one row of /afterwards holds.
class IdleRates {
 public:
  IdleRates(const Figures& own, const RestRecord& row) : own_(own), row_(row) {}

  [[nodiscard]] double energy() const { return row_.total().value; }
  [[nodiscard]] double idle() const { return row_.idle.value; }
  [[nodiscard]] double sleep() const { return row_.sleep.value; }
  [[nodiscard]] double transition() const { return row_.transition.value; }
  [[nodiscard]] double cloud() const { return row_.cloud.value; }
  [[nodiscard]] double for_a_core_hour() const { return energy() * 3600 / own_["work_core_seconds"]; }
  [[nodiscard]] double energy_delay() const { return energy() * own_["response_mean_s"]; }
  [[nodiscard]] double facility() const { return row_.of_site().value * for_a_joule("energy_facility_j"); }
  [[nodiscard]] double energy_cost() const { return at_rate(row_.cost, "cost_energy"); }
  [[nodiscard]] double demand_cost() const { return row_.demand_cost; }
  [[nodiscard]] double cost() const { return energy_cost() + demand_cost(); }
  [[nodiscard]] double carbon() const { return at_rate(row_.carbon_kg, "carbon_kg"); }
  [[nodiscard]] double hardware() const { return of_owning(row_.hardware_cost, "cost_hardware"); }
  [[nodiscard]] double embodied() const { return of_owning(row_.embodied_kg, "carbon_embodied_kg"); }
  [[nodiscard]] double total_cost() const { return cost() + hardware(); }
  [[nodiscard]] double total_carbon() const { return carbon() + embodied(); }

 private:
  // As a mean over the run.
  [[nodiscard]] double for_a_joule(std::string_view metric) const {
    return or_zero(own_[metric] / (own_["energy_j"] - or_zero(own_["energy_cloud_j"])));
  }
  [[nodiscard]] double at_rate(double rate, std::string_view metric) const {
    return row_.of_site().value * (std::isnan(rate) ? for_a_joule(metric) : rate);
  }
  [[nodiscard]] double of_owning(double rate, std::string_view metric) const {
    return std::isnan(rate) ? or_zero(own_[metric] / own_["makespan_s"]) : rate;
  }

  const Figures& own_;
  const RestRecord& row_;
};

struct GrowingMetric {
  std::string_view name;
  double (IdleRates::*rate)() const;
};

constexpr auto growing_metrics = std::to_array<GrowingMetric>({{"energy_j", &IdleRates::energy},
                                                               {"energy_idle_j", &IdleRates::idle},
                                                               {"energy_sleep_j", &IdleRates::sleep},
                                                               {"energy_transition_j", &IdleRates::transition},
                                                               {"energy_cloud_j", &IdleRates::cloud},
                                                               {"energy_per_core_hour_j", &IdleRates::for_a_core_hour},
                                                               {"energy_delay_js", &IdleRates::energy_delay},
                                                               {"energy_facility_j", &IdleRates::facility},
                                                               {"cost", &IdleRates::cost},
                                                               {"cost_energy", &IdleRates::energy_cost},
                                                               {"cost_demand", &IdleRates::demand_cost},
                                                               {"carbon_kg", &IdleRates::carbon},
                                                               {"cost_hardware", &IdleRates::hardware},
                                                               {"carbon_embodied_kg", &IdleRates::embodied},
                                                               {"cost_total", &IdleRates::total_cost},
                                                               {"carbon_total_kg", &IdleRates::total_carbon}});

}  // namespace

bool grows_while_idle(std::string_view metric) {
  return std::ranges::count(growing_metrics, metric, &GrowingMetric::name) > 0;
}

RestNumbers numbers_of(const RestRecord& row) {
  return {to_seconds(row.after), row.idle.value,  row.sleep.value, row.transition.value, row.cost,
          row.carbon_kg,         row.cloud.value, row.demand_cost, row.hardware_cost,    row.embodied_kg};
}

RestRecord rest_record_of(const RestNumbers& numbers) {
  const auto [after, idle, sleep, transition, cost, carbon_kg, cloud, demand_cost, hardware_cost, embodied_kg] =
      numbers;
  return {from_seconds(after), Watts{idle},  Watts{sleep}, Watts{transition}, cost,
          carbon_kg,           Watts{cloud}, demand_cost,  hardware_cost,     embodied_kg};
}

WindowedFigure::WindowedFigure(const Figures& own, std::span<const RestRecord> afterwards, std::string_view metric)
    : own_(own[metric]), makespan_(own["makespan_s"]) {
  const auto* growing = std::ranges::find(growing_metrics, metric, &GrowingMetric::name);
  if (growing == growing_metrics.end()) return;
  Piece piece;
  for (const RestRecord& row : afterwards) {
    const double after = to_seconds(row.after);
    piece = {after, piece.added + piece.rate * (after - piece.after), (IdleRates(own, row).*growing->rate)()};
    pieces_.push_back(piece);
  }
}

double WindowedFigure::over(double window_seconds) const {
  const double after = window_seconds - makespan_;
  const auto later = std::ranges::lower_bound(pieces_, after, {}, &Piece::after);
  if (later == pieces_.begin()) return own_;
  const Piece& piece = *std::prev(later);
  return own_ + piece.added + piece.rate * (after - piece.after);
}

std::pair<double, double> over_common_window(std::span<const WindowedFigure> a, std::span<const WindowedFigure> b) {
  const std::size_t replicas = std::min(a.size(), b.size());
  std::pair<double, double> sums;
  for (std::size_t at = 0; at < replicas; ++at) {
    const double window = std::max(a[at].makespan(), b[at].makespan());
    sums.first += a[at].over(window);
    sums.second += b[at].over(window);
  }
  return {sums.first / static_cast<double>(replicas), sums.second / static_cast<double>(replicas)};
}

Figures drawn_out(const Figures& own, std::span<const RestRecord> afterwards, double seconds) {
  Figures figures = own;
  for (const GrowingMetric& metric : growing_metrics) {
    if (own.has(metric.name)) figures.set(metric.name, WindowedFigure(own, afterwards, metric.name).over(seconds));
  }
  return figures;
}

}  // namespace joulesim
