// From what a user typed to the files that it means.
#pragma once

#include <string>
#include <vector>

namespace joulesim {

// The files that a path or glob names, relative to `folder`, in order of name. A file that exists is taken as it is
// spelled, and "-" is standard input. Empty when nothing matches.
std::vector<std::string> expand_path(const std::string& pattern, const std::string& folder);

// Of several files, drops the results files that lie among the traces, where runs put them.
void drop_results_files(std::vector<std::string>& files);

// Replaces a leading "~/".
std::string expand_home(const std::string& path);

}  // namespace joulesim
