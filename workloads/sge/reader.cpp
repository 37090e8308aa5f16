// Grid Engine's `accounting` file, from Sun, Son of Grid Engine and Univa.
#include <algorithm>
#include <utility>

#include "text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/sge/job_maker.hpp"

namespace joulesim::sge {
namespace {

// The `reporting` file has the same records behind "TIME:acct:", among records of other types.
std::optional<std::string_view> take_reporting_type(std::string_view& line) {
  constexpr std::size_t shortest_time = 10;
  if (!is_digit(line.front())) return std::nullopt;
  std::string_view rest = line;
  const std::string_view time = take_until(rest, ":");
  if (time.size() < shortest_time || !parse_integer(time)) return std::nullopt;
  const std::string_view type = take_until(rest, ":");
  line = rest;
  return type;
}

// From its priority on, a record has 24 numbers in a row. One that is damaged still has many.
bool looks_like_a_record(std::string_view line) {
  constexpr int enough_numbers = 12;
  if (std::cmp_less(std::ranges::count(line, ':'), field_count / 2) || line.front() == '"' || line.front() == '{')
    return false;
  int numbers = 0;
  while (!line.empty() && numbers < enough_numbers) numbers = parse_number(take_until(line, ":")) ? numbers + 1 : 0;
  return numbers == enough_numbers;
}

std::size_t evidence_of_accounting(std::span<const std::string_view> sample) {
  return static_cast<std::size_t>(std::ranges::count_if(sample, looks_like_a_record));
}

void read_accounting(Lines& lines, Collector& out) {
  JobMaker maker(out);
  Record record;
  while (const auto next = lines.next()) {
    std::string_view line = trim(*next);
    if (line.size() <= 1 || line.front() == '#') continue;
    out.record(lines.number(), [&] {
      if (const auto type = take_reporting_type(line); type.value_or("acct") == "acct") {
        record.parse(line);
        maker.add(record, line, {.is_from_reporting = type.has_value()});
      } else {
        out.skip("other record type");
      }
    });
  }
}

}  // namespace
}  // namespace joulesim::sge

constinit const joulesim::Format joulesim::sge_format{"sge", "Grid Engine accounting", sge::evidence_of_accounting,
                                                      sge::read_accounting};
