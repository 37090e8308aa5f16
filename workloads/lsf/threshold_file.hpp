// LSF's lsb.threshold, which configures minimize_energy and minimize_time.
#pragma once

#include <string>

#include "models/records.hpp"
#include "models/text/setting.hpp"
#include "workloads/site/site_file.hpp"

namespace joulesim::lsf {

struct ThresholdFile {
  InputRecord input;
  Setting values;  // `threshold_runtime_var` and `thresholds`, as far as the file has them.
};

ThresholdFile read_threshold_file(const std::string& path);
// Its `values`, from lines that are read already.
Setting thresholds_in(const SiteText& file);

}  // namespace joulesim::lsf
