// The program's version.
#pragma once

#include <string_view>

namespace joulesim {

std::string_view version();

}  // namespace joulesim
