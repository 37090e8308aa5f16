#include "models/hosts/resource_request.hpp"

#include "text/parse.hpp"

namespace joulesim {

std::vector<ResourceRequest> parse_resource_requests(std::string_view text) {
  std::vector<ResourceRequest> requests;
  for (std::string_view item : split(text, " ,;")) {
    ResourceRequest& request = requests.emplace_back(ResourceRequest{.text = item});
    request.name = take_until(item, "=");
    const std::string_view amount = take_until(item, "/");
    const auto number = amount.empty() || to_lower(amount) == "true" ? 1.0 : parse_number(amount);
    const auto duration = item.empty() ? Duration::max() : parse_duration(item);
    if (!number || *number < 0 || !duration) continue;
    request.amount = number;
    request.duration = *duration;
  }
  return requests;
}

}  // namespace joulesim
