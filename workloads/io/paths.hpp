// Expands the paths and globs that a user gives into lists of files.
#pragma once

#include <string>
#include <vector>

namespace joulesim {

// The files that a path or glob names, relative to `folder`, in order of name. A file that exists is taken as it is
// spelled, and "-" is standard input. Empty when nothing matches.
std::vector<std::string> expand_path(const std::string& pattern, const std::string& folder);

// Drops results files (*.h5), which runs write next to the traces, unless the list has nothing else.
void drop_results_files(std::vector<std::string>& files);

// Replaces a leading "~/".
std::string expand_home(const std::string& path);

}  // namespace joulesim
