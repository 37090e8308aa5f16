#include "text/assignments.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joulesim {

void split_assignments(std::string_view text, char separator, std::vector<Assignment>& found) {
  found.clear();
  const auto separates = [&](char c) { return c == separator || (separator == ' ' && is_blank(c)); };
  const auto item_at = [&](std::string_view from) {
    return std::string_view(from.begin(), std::ranges::find_if(from, separates));
  };
  const auto skip_separators = [&](std::string_view from) {
    return std::string_view(std::ranges::find_if_not(from, separates), from.end());
  };
  while (!(text = skip_separators(text)).empty()) {
    const std::string_view item = item_at(text);
    const std::size_t sign = std::min(item.find('='), item.size());
    const std::string_view after = skip_separators(text.substr(sign));
    if (!after.starts_with('=')) {
      if (!found.empty())
        found.back().value = trim({found.back().value.empty() ? item.begin() : found.back().value.begin(), item.end()});
      text = after;
      continue;
    }
    // "KEY = a=b" has one value, but "KEY= a=b" has two keys.
    text = sign == item.size() ? trim(after.substr(1)) : after.substr(1);
    const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
    const std::size_t close = is_quoted ? text.find(text.front(), 1) : std::string_view::npos;
    const std::string_view value = close != std::string_view::npos ? text.substr(1, close - 1) : item_at(text);
    text.remove_prefix(close != std::string_view::npos ? close + 1 : value.size());
    found.push_back({trim(item.substr(0, sign)), value});
  }
}

}  // namespace joulesim
