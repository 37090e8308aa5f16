// What a job asks of the shared resources, as text: "fluent=2 matlab=1/30m".
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/units.hpp"

namespace joulesim {

struct ResourceRequest {
  std::string_view text;  // The whole item.
  std::string_view name;
  std::optional<double> amount;  // Nothing if the item is malformed. A bare name asks for 1.
  Duration duration = Duration::max();
};

// Items stand between blanks, commas or semicolons.
std::vector<ResourceRequest> parse_resource_requests(std::string_view text);

}  // namespace joulesim
