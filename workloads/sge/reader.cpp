// Grid Engine's `accounting` file, from Sun, Son of Grid Engine and Univa.
#include <algorithm>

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

std::size_t evidence_of_accounting(std::span<const std::string_view> sample) {
  return static_cast<std::size_t>(std::ranges::count_if(sample, [](std::string_view line) {
    const auto colons = static_cast<std::size_t>(std::ranges::count(line, ':'));
    return line.starts_with("# Version: ") || (colons >= field_count / 2 && line.front() != '"' && line.front() != '{');
  }));
}

void read_accounting(Lines& lines, Collector& out) {
  JobMaker maker(out);
  Record record;
  while (const auto next = lines.next()) {
    std::string_view line = trim(*next);
    if (line.size() <= 1 || line.front() == '#') continue;
    out.record(lines.number(), [&] {
      if (take_reporting_type(line).value_or("acct") == "acct") {
        record.parse(line);
        maker.add(record, line);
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
