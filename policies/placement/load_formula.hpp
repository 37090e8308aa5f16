// Grid Engine's load_formula and job_load_adjustments: weighted sums of a host's load values.
#pragma once

#include <array>
#include <cstdint>

#include "text/setting.hpp"

namespace joulesim {

// The load values that are simulated. load_avg is load_medium, and each np_ value is divided by num_proc.
enum class LoadValue : std::uint8_t {
  load_short,
  load_medium,
  load_long,
  np_load_short,
  np_load_medium,
  np_load_long,
  cpu,
  num_proc,
  slots,
  mem_free,
  mem_used,
  mem_total,
  count,
};

struct LoadValues : std::array<double, static_cast<std::size_t>(LoadValue::count)> {
  double& of(LoadValue value) { return at(static_cast<std::size_t>(value)); }
};

// Each returns the weight of every load value, or throws InputError.
LoadValues read_load_formula(const Setting& formula);          // As in "np_load_avg*2-slots".
LoadValues read_load_adjustments(const Setting& adjustments);  // As in "np_load_avg=0.50", or NONE.

}  // namespace joulesim
