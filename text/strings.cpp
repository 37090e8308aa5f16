#include "text/strings.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <boost/algorithm/string/replace.hpp>
#include <numeric>

namespace joulesim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    if (const std::string_view piece = take_until(text, separators); !piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

std::string with_plain_spaces(std::string text) {
  if (text.find_first_of("\xC2\xE2") == std::string::npos) return text;
  for (const char* space : {"\u00A0", "\u202F"}) boost::algorithm::replace_all(text, space, " ");
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool matches_glob(const std::string& pattern, std::string_view text) {
  return pattern == text || fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

std::string literal_glob(std::string_view text) {
  std::string glob;
  for (const char c : text) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos || (c == '!' && glob.empty())) glob += '\\';
    glob += c;
  }
  return glob;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : to_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_c1 = byte >= 0x80 && byte < 0xA0 && shown.ends_with('\xC2');
    if (is_c1) shown.pop_back();
    shown += byte < 0x20 || byte == 0x7F || is_c1 ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string list_some(std::span<const std::string> items, std::size_t most) {
  if (items.size() <= most) return fmt::to_string(fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.first(most), ", "), items.size() - most);
}

std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string_view> valid) {
  constexpr std::size_t longest = 1000;  // Edit distance costs the product of the two lengths.
  if (valid.empty() || word.size() > longest) return std::nullopt;
  const std::string lower = to_lower(word);
  const auto distance = [&](std::string_view name) { return edit_distance(lower, to_lower(name)); };
  const std::string_view nearest = *std::ranges::min_element(valid, {}, distance);
  if (distance(nearest) > std::max<std::size_t>(2, std::max(word.size(), nearest.size()) / 2)) return std::nullopt;
  return fmt::format("Did you mean '{}'?", nearest);
}

std::string suggest(std::string_view word, std::span<const std::string_view> valid) {
  const auto question = did_you_mean(word, valid);
  return fmt::format("{}Valid here: {}.", question ? *question + " " : "", fmt::join(valid, ", "));
}

}  // namespace joulesim
