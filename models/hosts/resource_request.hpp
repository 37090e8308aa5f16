// Parses a job's request for shared resources such as licences: "fluent=2 matlab=1/30m".
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace joulesim {

struct ResourceRequest {
  std::string_view text;  // The whole item.
  std::string_view name;
  std::optional<double> amount;  // Nothing if the item is malformed. A bare name asks for 1.
  Duration duration = Duration::max();
};

// Items are separated by spaces, commas or semicolons. The results hold views into `text`.
std::vector<ResourceRequest> parse_resource_requests(std::string_view text);

}  // namespace joulesim
