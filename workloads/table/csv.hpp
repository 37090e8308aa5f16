// Rows of delimited text as spreadsheets save it (RFC 4180), with commas, semicolons or tabs.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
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

// A number from a cell, with a decimal point. Between semicolons or tabs, "1,5" is 1.5. Nothing for "3.600" between
// semicolons and "3,600" between tabs, where the mark may mean thousands.
std::optional<std::string> plain_number(std::string_view cell, char delimiter);

// Passes over blank rows and # comments.
class CsvReader {
 public:
  // The first row is the first line that `is_header` accepts.
  CsvReader(Lines& lines, bool (*is_header)(std::string_view)) : lines_(lines), is_header_(is_header) {}

  // Null at the end. Valid until the next call.
  CsvRow* next();
  // Told by the first row.
  [[nodiscard]] char delimiter() const { return delimiter_; }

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
  CsvRow row_;
};

}  // namespace joulesim
