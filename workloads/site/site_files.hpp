// Reads all the files and folders that `init` is given, with the files that they include.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim {

struct SiteFiles {
  std::vector<std::string> paths;       // All that were read.
  std::vector<std::string> event_logs;  // LSF's lsb.events, which are to be read with the trace.
};

// A file that is named must be of a kind that is known: otherwise a listing is an error, and a configuration a warning.
// In a folder, other files are passed over.
SiteFiles read_site_files(std::span<const std::string> host_listings, std::span<const std::string> configurations,
                          Draft& draft);

}  // namespace joulesim
