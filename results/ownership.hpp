// Cost and carbon with those of having the hosts, which are spread evenly over their lifetimes.
#pragma once

#include <optional>
#include <vector>

#include "results/result.hpp"

namespace joulesim {

// Of money, or of kilograms.
struct Total {
  double at_purchase = 0;
  double of_hosts = 0;  // The makespan's share of that.
  double all = 0;       // With electricity, and for money with the cloud's bill.
};

// Nothing unless some pool has a purchase price or is a cloud's.
std::optional<Total> total_cost(const Result& result);
// Nothing unless some pool has embodied carbon.
std::optional<Total> total_carbon(const Result& result);

void add_ownership_metrics(const Result& result, std::vector<Metric>& metrics);
// Notes the parts that the scenario gives no figure for.
void note_gaps_in_totals(const Result& result, Notes& notes);

}  // namespace joulesim
