// How the rows of a command's output divide into cells. The header tells which of these it is:
//
//   JobID|User        JobID             User     USER/GROUP   JL/P   MAX
//   1|ada             ------------ ---------     ada             -     8
//                     1                  ada
//
// A delimiter may be any marks, such as "^|^". Where a spreadsheet has saved the table, cells may be in quotes.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

// A column's name in lower case and without blanks, since Slurm has spelled both "RawShares" and "Raw Shares".
std::string column_key(std::string_view name);

class TableLayout {
 public:
  explicit TableLayout(std::string_view header, std::string_view line_below = {});
  // For rows without a header.
  TableLayout(std::vector<std::string> names, std::string delimiter)
      : names_(std::move(names)), delimiter_(std::move(delimiter)) {}

  static bool is_ruler(std::string_view line);  // True for the dashes under a header.

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }  // As the header spells them.
  [[nodiscard]] bool has(std::string_view key) const;                             // See column_key().
  [[nodiscard]] const std::string& delimiter() const { return delimiter_; }       // Empty if blanks align the columns.
  [[nodiscard]] bool has_fixed_widths() const { return !starts_.empty(); }
  [[nodiscard]] bool rows_end_in_delimiter() const { return rows_end_in_delimiter_; }

  // The cells keep their blanks, and are valid until the next call. There may be more or fewer than names().
  void split(std::string_view row, std::vector<std::string_view>& cells);

 private:
  bool take_quoted(std::string_view& row, std::vector<std::string_view>& cells);

  std::vector<std::string> names_;
  std::string delimiter_;
  std::vector<std::size_t> starts_;  // Of each column, if they have fixed widths.
  bool has_quotes_ = false;
  bool rows_end_in_delimiter_ = false;
  std::deque<std::string> unquoted_;
};

}  // namespace joulesim
