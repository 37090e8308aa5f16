#include "workloads/table/layout.hpp"

#include <algorithm>
#include <cctype>

#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr std::size_t most_columns = 16'384;

bool is_of_a_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '"'; }

// The marks that follow the first name. Empty if blanks align the columns.
std::string delimiter_of(std::string_view header) {
  header = trim(header);
  const std::string_view rest(std::ranges::find_if_not(header, is_of_a_name), header.end());
  std::string_view marks(rest.begin(), std::ranges::find_if(rest, is_of_a_name));
  const bool is_aligned = header.find("  ") != std::string_view::npos;
  if (marks == "\t" && !is_aligned) return "\t";
  if (marks == " " && !is_aligned) return header.find('|') != std::string_view::npos ? "|" : " ";
  marks = trim(marks);
  return is_aligned && marks.find_first_of("|,;") == std::string_view::npos ? "" : std::string(marks);
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase(key, ' ');
  return key;
}

TableLayout::TableLayout(std::string_view header, std::string_view line_below) {
  if (is_ruler(line_below)) {
    for (const std::string_view dashes : joulesim::split(line_below, " "))
      starts_.push_back(starts_.empty() ? 0 : static_cast<std::size_t>(dashes.begin() - line_below.begin()));
  } else {
    delimiter_ = delimiter_of(header);
    has_quotes_ = delimiter_ != "|" || trim(header).starts_with('"');  // Slurm itself quotes nothing.
  }
  std::vector<std::string_view> cells;
  split(delimiter_ == " " ? trim(header) : header, cells);
  for (const std::string_view cell : cells) names_.emplace_back(trim(cell));
  rows_end_in_delimiter_ = !delimiter_.empty() && names_.size() > 1 && names_.back().empty();
  while (!delimiter_.empty() && !names_.empty() && names_.back().empty()) names_.pop_back();
}

bool TableLayout::is_ruler(std::string_view line) {
  return line.find("- -") != std::string_view::npos && trim(line).find_first_not_of("- ") == std::string_view::npos;
}

bool TableLayout::has(std::string_view key) const { return std::ranges::find(names_, key, column_key) != names_.end(); }

void TableLayout::split(std::string_view row, std::vector<std::string_view>& cells) {
  cells.clear();
  unquoted_.clear();
  for (std::size_t at = 0; at < starts_.size(); ++at) {
    const std::size_t width = at + 1 < starts_.size() ? starts_[at + 1] - starts_[at] : row.size();
    cells.push_back(row.substr(std::min(starts_[at], row.size()), width));
  }
  if (has_fixed_widths()) return;
  if (delimiter_.empty()) {
    cells = joulesim::split(row.substr(0, 64 * most_columns), " \t");
    return;
  }
  for (bool more = true; more;) {
    const bool is_quoted = has_quotes_ && row.starts_with('"') && take_quoted(row, cells);
    const std::size_t end = cells.size() < most_columns ? row.find(delimiter_) : std::string_view::npos;
    if (!is_quoted) cells.push_back(row.substr(0, end));
    more = end != std::string_view::npos;
    row.remove_prefix(more ? end + delimiter_.size() : 0);
  }
}

// False if the quotes do not enclose a whole cell, and so are part of its text.
bool TableLayout::take_quoted(std::string_view& row, std::vector<std::string_view>& cells) {
  std::size_t close = row.find('"', 1);
  while (close != std::string_view::npos && row.substr(close).starts_with("\"\"")) close = row.find('"', close + 2);
  if (close == std::string_view::npos) return false;
  const std::string_view rest = row.substr(close + 1);
  if (!rest.empty() && !rest.starts_with(delimiter_)) return false;
  std::string& text = unquoted_.emplace_back();
  for (std::size_t at = 1; at < close; at += row[at] == '"' ? 2U : 1U) text += row[at];
  cells.emplace_back(text);
  row = rest;
  return true;
}

}  // namespace joulesim
