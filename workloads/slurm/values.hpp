// Values as Slurm writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/units.hpp"

namespace joulesim::slurm {

// "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S". Nothing for a word such as UNLIMITED.
std::optional<Duration> parse_time_span(std::string_view text);

// A count that may have a suffix, as in "2K". `base` is what K stands for.
std::optional<double> parse_scaled(std::string_view text, double base);

// The value for `name` in "cpu=12,gres/gpu=2,mem=62.50G". Empty if there is none.
std::string_view tres_value(std::string_view tres, std::string_view name);
// Typed GPUs repeat the untyped count, if that is there.
std::int64_t gpus_in_tres(std::string_view tres);
// In "gpu:2" or "gpu:a100:4(S:0-1),mps:100". `model` gets the type, if there is just one.
std::int64_t gpus_in_gres(std::string_view gres, std::string* model = nullptr);

// The value of "--name=VALUE", "--name VALUE" or "-x VALUE" among sbatch's own options. Empty if there is none.
std::string_view option_in(std::string_view command, std::string_view long_name, std::string_view short_name);
bool is_exclusive(std::string_view command);
// "afterok:1:2,after:3" in the words of LSF's -w. `own_name` is for "singleton".
std::string as_condition(std::string_view dependency, std::string_view own_name);

}  // namespace joulesim::slurm
