// LSF's lsb.threshold, which configures minimize_energy and minimize_time.
#pragma once

#include <string>

#include "models/records.hpp"
#include "text/setting.hpp"
#include "workloads/site/site_file.hpp"

namespace joulesim::lsf {

struct ThresholdFile {
  InputRecord input;
  Setting values;  // `threshold_runtime_var` and `thresholds`, as far as the file has them.
};

ThresholdFile read_threshold_file(const std::string& path);
// Parses ThresholdFile::values from a file that has already been read.
Setting thresholds_in(const SiteText& file);

}  // namespace joulesim::lsf
