// The program's version.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joulesim {

std::string_view version();

// Incremented when a default or the definition of a metric changes, so that results of different revisions are not
// mixed by accident. A stored file that names no revision has revision 1. CHANGELOG.md lists the changes.
inline constexpr std::int32_t model_revision = 2;

// Throws InputError if the file's format version, `found`, is newer than this release can read.
void require_known_format(const std::string& path, std::int64_t found, std::int64_t newest_known);

}  // namespace joulesim
