// A run's figures over another stretch of time than its own: trimmed at both ends, or drawn out to a later end.
#pragma once

#include <cmath>
#include <span>

#include "results/compare/sample.hpp"

namespace joulesim {

// In Unix seconds.
struct Window {
  double from = -HUGE_VAL;
  double to = HUGE_VAL;
};

// Throws InputError if the trim leaves nothing.
Window window_of(const FinishedRun& run, const Trim& trim);
// `of_jobs` has the figures of the jobs submitted in the window.
void trim_figures(const FinishedRun& run, Window window, const Figures& of_jobs, Figures& figures);
// As if the cluster had stood empty from its last end until so long after the first submit.
Figures drawn_out(const Figures& own, std::span<const RestRecord> afterwards, double seconds);

// Sets the figures that are a product or a ratio of `energy_j`.
void derive_from_energy(Figures& figures);

}  // namespace joulesim
