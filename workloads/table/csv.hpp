// Rows of delimited text as spreadsheets save it (RFC 4180), with commas, semicolons, tabs or bars.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/io/lines.hpp"

namespace joulesim {

struct CsvRow {
  std::int64_t line = 0;
  std::vector<std::string> cells;  // Without the blanks around them.
  bool unclosed_quote = false;
};

// A file's decimal mark. Between semicolons or tabs, "1,5" is 1.5, but "3.600" and "3,600" may also mean 3600.
class DecimalMark {
 public:
  DecimalMark() = default;  // For comma-separated files, whose decimal mark is always a point.
  // Infers the mark from the unambiguous numbers in `lines`. Without any: a comma between semicolons, else a point.
  DecimalMark(std::span<const std::string_view> lines, char delimiter);

  // Rewrites the cell with a decimal point. Nothing if its mark is not the file's and may separate thousands.
  [[nodiscard]] std::optional<std::string> plain(std::string_view cell) const;
  [[nodiscard]] bool is_always_plain() const { return !allows_commas_; }

 private:
  bool allows_commas_ = false;
  char mark_ = '.';  // NUL if the file has both.
};

// Skips blank rows and # comments.
class CsvReader {
 public:
  // The first row is the first line that `is_header` accepts.
  using IsHeader = std::function<bool(std::string_view)>;
  CsvReader(Lines& lines, IsHeader is_header) : lines_(lines), is_header_(std::move(is_header)) {}

  CsvRow* next();  // Null at the end. Valid until the next call.
  // Splits a line that next() has not reached, for looking ahead. Overwrites the row that next() returned.
  const std::vector<std::string>& cells_of(std::string_view line) {
    split(line);
    return row_.cells;
  }
  [[nodiscard]] const DecimalMark& decimal_mark() const { return decimal_mark_; }

  // True for a line that may come before the header.
  static bool is_preamble(std::string_view line);

 private:
  bool read_ahead(std::size_t count);
  // False when the text ends within quotes.
  bool split(std::string_view text);

  Lines& lines_;
  IsHeader is_header_;
  std::deque<std::string> ahead_;  // Lines that have been read but not yet parsed into a row.
  char delimiter_ = '\0';          // Detected from the first row.
  DecimalMark decimal_mark_;
  CsvRow row_;
};

}  // namespace joulesim
