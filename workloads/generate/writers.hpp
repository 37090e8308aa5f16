// Writes synthetic jobs in a trace format.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "workloads/generate/model.hpp"

namespace joulesim {

enum class TraceFormat : std::uint8_t { table, swf, sge, lsf };

// Every synthetic trace begins with this text, after its format's comment character.
inline constexpr std::string_view synthetic_notice = " Synthetic: made by joulesim generate.";

// Names the properties that some of the jobs have but the format cannot express.
std::vector<std::string> left_out_by(TraceFormat format, const std::vector<SyntheticJob>& jobs);

// Passes the text to `sink` in whole lines. The Grid Engine and LSF formats need each job's `start` and `stays`.
void write_trace(TraceFormat format, const TraceModel& model, std::vector<SyntheticJob> jobs,
                 const std::function<void(std::string_view)>& sink);

}  // namespace joulesim
