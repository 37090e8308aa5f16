// Synthetic jobs as the text of a trace.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "workloads/generate/model.hpp"

namespace joulesim {

enum class TraceFormat : std::uint8_t { table, swf, sge, lsf };

// How each begins, after its format's mark for a comment.
inline constexpr std::string_view synthetic_notice = " Synthetic: made by joulesim generate.";

// What some of the jobs have, and the format has no place for.
std::vector<std::string> left_out_by(TraceFormat format, const std::vector<MadeJob>& jobs);

// `sink` hears a line at a time. Grid Engine and LSF need the jobs' starts and hosts.
void write_trace(TraceFormat format, const TraceModel& model, std::vector<MadeJob> jobs,
                 const std::function<void(std::string_view)>& sink);

}  // namespace joulesim
