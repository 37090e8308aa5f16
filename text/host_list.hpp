// Host names in the short form of cluster tools: "n[01-16,20],big1".
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

// Returns every name in the list, or nullopt if the list is empty, malformed or has more than `most` hosts.
std::optional<std::vector<std::string>> expand_host_list(std::string_view text, std::size_t most);

// Compresses names into a host list. Returns nullopt if a name contains a bracket, a comma or a space.
std::optional<std::string> fold_host_list(std::span<const std::string> names);

// Splits at any of `separators` that stands outside brackets. Empty pieces are left out.
std::vector<std::string_view> split_host_list(std::string_view text, std::string_view separators);

// In lower case and without its domain, so that it is the same in all of a site's files. An address stays whole.
std::string short_host_name(std::string_view name);

// True if the text contains a range in brackets.
bool is_host_list(std::string_view text);

}  // namespace joulesim
