// Host names in the short form of cluster tools: "n[01-16,20],big1".
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

// Nothing if the text is malformed, or stands for more than `most` hosts.
std::optional<std::vector<std::string>> expand_host_list(std::string_view text, std::size_t most);

// The reverse. Nothing if a name has a character that would be misread.
std::optional<std::string> fold_host_list(std::span<const std::string> names);

// True if the text has a range in it.
bool is_host_list(std::string_view text);

}  // namespace joulesim
