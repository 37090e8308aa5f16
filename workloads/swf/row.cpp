#include "workloads/swf/row.hpp"

#include <fmt/core.h>

#include "models/text/parse.hpp"
#include "workloads/io/scan.hpp"
#include "workloads/job_draft.hpp"

namespace joulesim::swf {
namespace {

// Of the field from `first` up to `last`, if that is a whole number in the usual form.
std::optional<double> plain_number(std::string_view line, std::size_t first, std::size_t last) {
  constexpr std::size_t at_once = 8;
  const bool negative = line[first] == '-';
  const std::size_t digits = last - first - (negative ? 1 : 0);
  auto value = last_digits({line.data(), last}, std::min(digits, at_once));
  if (value && digits > at_once) {
    const auto upper = last_digits({line.data(), last - at_once}, digits - at_once);
    value = upper ? std::optional(*upper * 100'000'000 + *value) : std::nullopt;
  }
  if (!value) return std::nullopt;
  return static_cast<double>(static_cast<std::int64_t>(*value)) * (negative ? -1.0 : 1.0);
}

}  // namespace

void Row::parse(std::string_view line) {
  const auto in_field = [](Letters c) { return (c != ' ') & (c != '\t') & (c != '\r') & (c != '\n'); };
  constexpr std::size_t enough = std::size_t{2} * column_count + 1;
  std::array<std::size_t, enough + letters_in_marks> edges;  // Where each field begins, and where it ends.
  std::size_t count = 0;
  std::uint64_t carry = 0;
  for (std::size_t at = 0; at <= line.size() && count < enough; at += letters_in_marks) {
    const std::uint64_t marks = marks_of(line.substr(at), in_field);
    for_each_mark(marks ^ (marks << 1 | carry), at, [&](std::size_t edge) { edges[count++] = edge; });
    carry = marks >> (letters_in_marks - 1);
  }
  has_more = count >= enough;
  numeric = columns = std::min(count, enough) / 2;
  for (std::size_t column = 0; column < columns; ++column) {
    const std::size_t first = edges[2 * column];
    const std::size_t last = edges[2 * column + 1];
    text[column] = {&line[first], last - first};
    auto value = plain_number(line, first, last);
    if (!value) value = parse_number(text[column]);
    if (!value) numeric = std::min(numeric, column);
    number[column] = value.value_or(0);
  }
}

Duration Row::unusual_seconds(Column column) const {
  const auto duration = checked_seconds(number[column]);
  if (!duration) bad_field(fmt::format("field {}", column + 1), text[column]);
  return *duration;
}

}  // namespace joulesim::swf
