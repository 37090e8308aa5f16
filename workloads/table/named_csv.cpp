#include "workloads/table/named_csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/error.hpp"
#include "text/format.hpp"
#include "text/parse.hpp"
#include "workloads/io/bounds.hpp"

namespace joulesim {

NamedCsv::NamedCsv(const std::string& path) {
  constexpr std::size_t most_cells = 10'000'000;
  Lines lines(path);
  DocumentSize size(lines);
  name_ = lines.name();
  // A title above the header has one cell.
  CsvReader csv(lines, [](std::string_view line) { return split(line, ",;\t").size() > 1; });
  if (const CsvRow* first = csv.next()) header_ = *first;
  for (std::string& name : header_.cells) name = std::string(trim(name));
  while (CsvRow* row = csv.next()) {
    std::size_t length = row->cells.size() - 1;
    for (const std::string& cell : row->cells) length += cell.size();
    size.add_line(length);
    while (row->cells.size() > header().size() && row->cells.back().empty()) row->cells.pop_back();
    std::vector<std::string>& cells = rows_.emplace_back(*row).cells;
    if (rows() * header().size() > most_cells)
      fail(rows() - 1, "the table goes on beyond " + format_count(most_cells, "cell"),
           "Keep only the columns that are needed.");
    if (row->unclosed_quote) fail(rows() - 1, "a quote is never closed", "Close it.");
    if (cells.size() > header().size()) {
      fail(rows() - 1, fmt::format("has {} cells for {} columns", cells.size(), header().size()),
           "Write numbers without commas, or separate the cells by semicolons.");
    }
    cells.resize(header().size());
  }
  if (rows_.empty()) throw InputError(name_, "has no rows", "Give a CSV file with a header and at least two columns.");
  decimal_mark_ = csv.decimal_mark();
  input_ = lines.describe("csv");
}

std::optional<std::size_t> NamedCsv::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header(), to_lower(name), to_lower);
    if (found != header().end()) return found - header().begin();
  }
  return std::nullopt;
}

std::size_t NamedCsv::require(std::initializer_list<std::string_view> names) const {
  if (const auto column = find(names)) return *column;
  std::vector<std::string> shown(header().size());
  std::ranges::transform(header(), shown.begin(), quote);
  throw InputError(fmt::format("{}:{}", name_, header_.line), fmt::format("has no column {}", fmt::join(names, " or ")),
                   fmt::format("Its columns are {}.", list_some(shown, 20)));
}

double NamedCsv::number(std::size_t row, std::size_t column, double least, double most) const {
  std::string_view digits = text(row, column);
  if (digits.ends_with(" EUR")) digits.remove_suffix(4);  // As in ENTSO-E's oldest downloads.
  const auto plain = decimal_mark_.plain(digits);
  const auto value = plain ? parse_number(*plain) : std::nullopt;
  if (!value || *value < least || *value > most) {
    fail(row, fmt::format("{} cannot be {}", quote(header()[column]), quote(text(row, column))),
         plain ? fmt::format("Give a number from {} to {}, without marks for thousands.", format_amount(least),
                             format_amount(most))
               : "Its mark may mean thousands: leave it out, or if it marks decimals, add a fourth one.");
  }
  return *value;
}

void NamedCsv::fail(std::size_t row, const std::string& cause, const std::string& remedy) const {
  throw InputError(fmt::format("{}:{}", name_, rows_[row].line), cause, remedy);
}

}  // namespace joulesim
