#include "models/version.hpp"

#include <fmt/core.h>

#include "text/error.hpp"

namespace joulesim {

std::string_view version() { return JOULESIM_VERSION; }

void require_known_format(const std::string& path, std::int64_t found, std::int64_t newest_known) {
  if (found <= newest_known) return;
  throw InputError(path,
                   fmt::format("has format version {}, which is newer than this program's {}", found, newest_known),
                   "Use a newer joulesim.");
}

}  // namespace joulesim
