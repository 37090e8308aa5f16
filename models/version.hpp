// The program's version.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joulesim {

std::string_view version();

// It rises when a default or the definition of a metric changes, so that figures of two revisions are not mixed
// unawares. Stored files that name none are of revision 1. CHANGELOG.md says what changed.
inline constexpr std::int32_t model_revision = 2;

// Throws InputError for a file that a later release wrote.
void require_known_format(const std::string& path, std::int64_t found, std::int64_t newest_known);

}  // namespace joulesim
