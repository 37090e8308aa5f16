// Recognizes files that users may well give, but from which joulesim reads nothing, so that they are named rightly.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace joulesim {

struct OtherFile {
  std::string_view title;
  std::string_view remedy;
  bool is_listing = false;  // A scheduler's output that says nothing that a scenario needs.
};

std::optional<OtherFile> identify_other_file(std::span<const std::string_view> sample);

}  // namespace joulesim
