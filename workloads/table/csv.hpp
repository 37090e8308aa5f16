// Rows of delimited text as spreadsheets save it (RFC 4180), with commas, semicolons or tabs.
#pragma once

#include <cstdint>
#include <deque>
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

// Between semicolons or tabs, "1,5" is 1.5. In "3.600" and "3,600", a mark that is not the file's may mean thousands.
class DecimalMark {
 public:
  DecimalMark() = default;  // For cells between commas.
  // By the numbers in those lines that leave no doubt, or else a comma between semicolons and a point between tabs.
  DecimalMark(std::span<const std::string_view> lines, char delimiter);

  // With a decimal point. Nothing if its mark may mean thousands.
  [[nodiscard]] std::optional<std::string> plain(std::string_view cell) const;

 private:
  bool allows_commas_ = false;
  char mark_ = '.';  // NUL if the file has both.
};

// Passes over blank rows and # comments.
class CsvReader {
 public:
  // The first row is the first line that `is_header` accepts.
  CsvReader(Lines& lines, bool (*is_header)(std::string_view)) : lines_(lines), is_header_(is_header) {}

  // Null at the end. Valid until the next call.
  CsvRow* next();
  // Of a line that is not yet read, for a look ahead. The row that next() gave is lost.
  const std::vector<std::string>& cells_of(std::string_view line) {
    split(line);
    return row_.cells;
  }
  // Told by the first row.
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] const DecimalMark& decimal_mark() const { return decimal_mark_; }

  // True for a line that may come before the header.
  static bool is_preamble(std::string_view line);

 private:
  bool read_ahead(std::size_t count);
  // False when the text ends within quotes.
  bool split(std::string_view text);

  Lines& lines_;
  bool (*is_header_)(std::string_view);
  std::deque<std::string> ahead_;  // Read, but in no row yet.
  char delimiter_ = '\0';
  DecimalMark decimal_mark_;
  CsvRow row_;
};

}  // namespace joulesim
