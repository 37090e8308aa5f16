// The program's version.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joulesim {

std::string_view version();

// Throws InputError for a file that a later release wrote.
void require_known_format(const std::string& path, std::int64_t found, std::int64_t newest_known);

}  // namespace joulesim
