#include "workloads/io/paths.hpp"

#include <glob.h>

#include <filesystem>
#include <memory>
#include <string_view>

namespace joulesim {

std::vector<std::string> expand_path(const std::string& pattern, const std::string& folder) {
  namespace fs = std::filesystem;
  if (pattern == "-") return {pattern};
  std::error_code error;
  const fs::path literal = fs::path(folder) / pattern;
  if (fs::exists(literal, error) || error == std::errc::permission_denied) return {literal.string()};

  std::string escaped_folder;  // Only the pattern is a pattern.
  for (const char c : pattern.starts_with('~') ? std::string() : folder) {
    if (std::string_view("*?[]{}\\~").find(c) != std::string_view::npos) escaped_folder += '\\';
    escaped_folder += c;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, globfree);
  if (glob((fs::path(escaped_folder) / pattern).c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &matches) != 0) return {};
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

}  // namespace joulesim
