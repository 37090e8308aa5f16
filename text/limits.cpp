#include "text/limits.hpp"

#include <fmt/core.h>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace joulesim {

void require_few_named_hosts(std::int64_t count, const std::string& where, std::string_view subject) {
  if (count <= most_named_hosts) return;
  throw InputError(where,
                   fmt::format("{} names over {}, or one by over {} characters", subject,
                               format_count(most_named_hosts, "host"), longest_host_name),
                   "Check its ranges. A pool with a count and no names may be larger.");
}

Allowance allowance_for_list(std::string_view list, const std::string& where) {
  return {std::int64_t{128} << 20, where, quote(list) + " stands for over 128 MB of names",
          "Check its ranges, and whether its groups contain each other."};
}

}  // namespace joulesim
