#include "models/version.hpp"

namespace joulesim {

std::string_view version() { return JOULESIM_VERSION; }

}  // namespace joulesim
