// Energy tags from the output of LSF's `bentags`, with any text around it.
#pragma once

#include <string>
#include <vector>

#include "models/energy/tag.hpp"
#include "models/notes.hpp"

namespace joulesim::lsf {

// The derived columns are passed over. Throws InputError on a malformed listing, or if there is none.
std::vector<EnergyTag> read_bentags_listing(const std::string& path, Notes& notes);

}  // namespace joulesim::lsf
