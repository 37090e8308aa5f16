// Energy tags from the output of LSF's `bentags`, with any text around it.
#pragma once

#include <string>
#include <vector>

#include "models/energy/tag.hpp"
#include "models/notes.hpp"

namespace joulesim::lsf {

// Columns that derive from others are ignored. Throws InputError if the listing is malformed or has no tag.
std::vector<EnergyTag> read_bentags_listing(const std::string& path, Notes& notes);

}  // namespace joulesim::lsf
