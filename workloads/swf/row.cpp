#include "workloads/swf/row.hpp"

#include <fmt/core.h>

#include "text/parse.hpp"
#include "workloads/io/scan.hpp"
#include "workloads/job_draft.hpp"

namespace joulesim::swf {
namespace {

constexpr std::size_t digits_at_once = 8;

// For a field that is not one word of digits with room before it.
[[gnu::noinline]] void convert_slowly(Row& row, std::size_t column) {
  const auto whole = row.text[column].size() < 16 ? parse_integer(row.text[column]) : std::nullopt;
  const auto value = whole > 0 ? std::optional(static_cast<double>(*whole)) : parse_number(row.text[column]);
  if (!value) row.numeric = std::min(row.numeric, column);
  row.number[column] = value.value_or(0);
}

}  // namespace

void Row::parse(std::string_view line) {
  const auto in_field = [](ByteVector c) { return (c != ' ') & (c != '\t') & (c != '\r') & (c != '\n'); };
  constexpr std::size_t enough = std::size_t{2} * column_count + 1;
  std::array<std::size_t, enough + bytes_per_mask> edges;  // Where each field begins, and where it ends.
  std::size_t count = 0;
  std::uint64_t carry = 0;
  for (std::size_t at = 0; at <= line.size() && count < enough; at += bytes_per_mask) {
    const std::uint64_t marks = match_mask(line.substr(at), in_field);
    for_each_mark(marks ^ (marks << 1 | carry), at, [&](std::size_t edge) { edges[count++] = edge; });
    carry = marks >> (bytes_per_mask - 1);
  }
  has_more = count >= enough;
  const std::size_t found = numeric = columns = std::min(count, enough) / 2;
  for (std::size_t column = 0; column < found; ++column) {
    const char* const end = line.data() + edges[2 * column + 1];
    const std::string_view field = text[column] = {line.data() + edges[2 * column], end};
    if (field == "-1") {  // Half of all fields.
      number[column] = -1;
      continue;
    }
    const bool is_short = field.size() <= digits_at_once && edges[2 * column + 1] >= digits_at_once;
    const std::int64_t value = is_short ? digits_before(end, field.size()) : not_digits;
    number[column] = static_cast<double>(value);
    if (value == not_digits) convert_slowly(*this, column);
  }
}

Duration Row::unusual_seconds(Column column) const {
  const auto duration = checked_seconds(number[column]);
  if (!duration) bad_field(fmt::format("field {}", column + 1), text[column]);
  return *duration;
}

}  // namespace joulesim::swf
