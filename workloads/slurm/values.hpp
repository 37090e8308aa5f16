// Parsers for the values in sacct output, slurm.conf and sbatch command lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace joulesim::slurm {

// "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S". Nothing for a word such as UNLIMITED.
std::optional<Duration> parse_time_span(std::string_view text);

// A count that may have a suffix, as in "2K". `base` is what K stands for.
std::optional<double> parse_scaled(std::string_view text, double base);

// The value for `name` in "cpu=12,gres/gpu=2,mem=62.50G". Empty if there is none.
std::string_view tres_value(std::string_view tres, std::string_view name);
// The count of "gres/gpu" if present, since it includes the typed GPUs. Otherwise the sum over "gres/gpu:TYPE".
std::int64_t gpus_in_tres(std::string_view tres);
// The TYPE of "gres/gpu:TYPE", if there is exactly one.
std::string gpu_type_in_tres(std::string_view tres);
// Counts the GPUs in "gpu:2" or "gpu:a100:4(S:0-1),mps:100". Sets `model` to their type if there is exactly one.
std::int64_t gpus_in_gres(std::string_view gres, std::string* model = nullptr);

// The value of "--name=VALUE", "--name VALUE" or "-x VALUE" among sbatch's own options. Empty if there is none.
std::string_view option_in(std::string_view command, std::string_view long_name, std::string_view short_name);
bool is_exclusive(std::string_view command);
// Translates "afterok:1:2,after:3" into the syntax of `bsub -w`. "singleton" waits for the job named `own_name`.
std::string as_condition(std::string_view dependency, std::string_view own_name);

}  // namespace joulesim::slurm
