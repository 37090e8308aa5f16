// From what a user typed to the files that it means.
#pragma once

#include <string>
#include <vector>

namespace joulesim {

// The files that a path or glob names, relative to `folder`, in order of name. A file that exists is taken as it is
// spelled, and "-" is standard input. Empty when nothing matches.
std::vector<std::string> expand_path(const std::string& pattern, const std::string& folder);

}  // namespace joulesim
