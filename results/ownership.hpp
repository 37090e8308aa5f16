// Cost and carbon with those of having the hosts, which are spread evenly over their lifetimes.
#pragma once

#include <optional>
#include <vector>

#include "results/result.hpp"

namespace joulesim {

// Of money, or of kilograms.
struct Total {
  double at_purchase = 0;
  double of_hosts = 0;               // The share of that for the time in which each host was in the cluster.
  double all = 0;                    // With electricity, and for money with the cloud's bill.
  std::optional<double> for_a_year;  // At the run's rate, with twelve demand charges. None for a run of no length.
};

// Nothing unless some pool has a purchase price or is a cloud's.
std::optional<Total> total_cost(const Result& result);
// Nothing unless some pool has embodied carbon.
std::optional<Total> total_carbon(const Result& result);

void add_ownership_metrics(const Result& result, std::vector<Metric>& metrics);
// Notes the parts that the scenario gives no figure for.
void note_gaps_in_totals(const Result& result, Notes& notes);

}  // namespace joulesim
