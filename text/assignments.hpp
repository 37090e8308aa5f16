// Splits a text of KEY=VALUE items, as in slurm.conf, scontrol's listings and PBS's accounting.
#pragma once

#include <string_view>
#include <vector>

namespace joulesim {

struct Assignment {
  std::string_view key;
  std::string_view value;  // Without its quotes.
};

// Replaces the contents of `found`. Items stand between `separator`s, which for a blank include tabs. A value may be in
// single or double quotes. An item without "=" belongs to the value before it, as in "OS=Linux 6.1".
void split_assignments(std::string_view text, char separator, std::vector<Assignment>& found);

}  // namespace joulesim
