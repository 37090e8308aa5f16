// The trace formats. A new one is a Format in its own folder, and an entry in the list in trace.cpp.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "workloads/collector.hpp"
#include "workloads/io/lines.hpp"

namespace joulesim {

struct Format {
  std::string_view name;
  std::string_view title;
  // How many of a file's opening lines speak for this format. The most wins, so a damaged line does not mislead.
  // A header that settles it counts as `sample.size() + 2`, to outweigh that of a job table.
  std::size_t (*evidence)(std::span<const std::string_view> sample);
  void (*read)(Lines& lines, Collector& out);
};

extern const Format sge_format;
extern const Format lsf_format;
extern const Format swf_format;
extern const Format table_format;

namespace sge {
extern const Format json_format;
extern const Format qacct_format;
}  // namespace sge

namespace slurm {
extern const Format sacct_format;
}

// Null if the opening lines speak for none.
const Format* best_format(std::span<const std::string_view> sample);

}  // namespace joulesim
