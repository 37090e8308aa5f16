// Small helpers for text that came from a user.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes and returns the text up to the first of `separators`, which is dropped.
constexpr std::string_view take_until(std::string_view& text, std::string_view separators) {
  // find_first_of would call memchr for each letter.
  const auto separates = [&](char letter) { return std::ranges::find(separators, letter) != separators.end(); };
  const std::string_view head(text.begin(), std::ranges::find_if(text, separates));
  text.remove_prefix(head.size() + (head.size() < text.size() ? 1 : 0));
  return head;
}

// The pieces between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string to_lower(std::string_view text);
// Replaces the no-break spaces that come from a web page, a mail or a spreadsheet's marks for thousands.
std::string with_plain_spaces(std::string text);
// True if `text` matches the shell wildcard `pattern`, or equals `pattern` exactly.
bool matches_glob(const std::string& pattern, std::string_view text);
// The pattern that matches only this text.
std::string literal_glob(std::string_view text);

// Valid UTF-8 is kept. Any other byte is read as Windows-1252, which has a character of its own for each, so that
// names that differ in such bytes stay different. One name in both encodings becomes one. NUL becomes U+FFFD.
std::string to_utf8(std::string_view bytes);

// Converts the text to UTF-8 and escapes control characters as \xNN.
std::string printable(std::string_view text);
// Like printable(), but in quotes and truncated if long. Meant for error messages.
std::string quote(std::string_view text);

// Joins the first `most` items and counts the rest: "a, b, c and 4 more".
std::string list_some(std::span<const std::string> items, std::size_t most);

// "Did you mean ...?", if one of `valid` is close to `word`.
std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string_view> valid);
// Returns the question of did_you_mean(), if any, followed by a list of all valid words.
std::string suggest(std::string_view word, std::span<const std::string_view> valid);

}  // namespace joulesim
