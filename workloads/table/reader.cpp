// The job table: joulesim's own format, CSV with a header.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>

#include "models/text/error.hpp"
#include "models/text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/table/columns.hpp"
#include "workloads/table/csv.hpp"

namespace joulesim::table {
namespace {

using Header = std::vector<const JobColumn*>;  // Null for a column that is not ours.

Header read_header(const CsvRow& row, const std::string& file, Notes& notes) {
  const std::string where = fmt::format("{}:{}", file, row.line);
  Header header;
  for (const std::string& cell : row.cells) {
    const JobColumn* column = find_job_column(to_lower(trim(cell)));
    if (column != nullptr && std::ranges::count(header, column) > 0) {
      throw InputError(where, "has two columns named " + quote(cell), "Remove or rename one.");
    }
    if (column == nullptr && !cell.empty()) {
      notes.warn(fmt::format("{}: column {} is unknown, and ignored. {}", where, quote(cell),
                             did_you_mean(cell, job_column_names()).value_or("docs/traces.md lists the columns.")));
    }
    header.push_back(column);
  }
  for (const JobColumn& column : job_columns()) {
    if (!column.required || std::ranges::count(header, &column) > 0) continue;
    const bool of_sacct = std::ranges::count(row.cells, "JobID") > 0;
    throw InputError(where, "has no column " + quote(column.name),
                     of_sacct ? "If it is from sacct, keep the bars that sacct -P writes between its columns."
                              : "A job table needs submit, runtime and cores.");
  }
  return header;
}

std::string in_plain_digits(const JobColumn& column, std::string_view text, const DecimalMark& mark) {
  auto plain = mark.plain(text);
  if (!plain) bad_field(column.name, text, "it without a mark for thousands, or with a fourth decimal");
  return std::move(*plain);
}

// Submit times that are all numbers of one of these ranges were probably meant as dates.
class SubmitRange {
 public:
  void add(Time submit) {
    least_ = std::min(least_, to_seconds(submit));
    most_ = std::max(most_, to_seconds(submit));
  }

  void review(const std::string& file, Notes& notes) const {
    for (const auto& [from, to, what] : {std::tuple{36'526.0, 54'789.0, "a spreadsheet's day numbers"},
                                         {19'900'101.0, 20'500'101.0, "dates like 20240301"},
                                         {199'001'010'000.0, 205'001'010'000.0, "times like 202403010830"}}) {
      if (least_ < from || most_ > to || least_ > most_) continue;
      notes.warn(
          fmt::format("{}: its submit times are taken as seconds, but look like {}. If so, write them like "
                      "2024-03-01T08:30.",
                      file, what));
    }
  }

 private:
  double least_ = to_seconds(never);
  double most_ = 0;
};

// Returns its submit time.
Time read_row(CsvRow& row, const Header& header, const DecimalMark& mark, const TimeZone& zone, Collector& out) {
  if (row.unclosed_quote) throw Damage{"unclosed quote", "a quote is never closed"};
  while (row.cells.size() > header.size() && row.cells.back().empty()) row.cells.pop_back();
  if (row.cells.size() > header.size()) {
    throw Damage{"too many fields", fmt::format("it has {} cells for {} columns", row.cells.size(), header.size())};
  }
  row.cells.resize(header.size());
  JobDraft job{.id = out.file().records};
  for (std::size_t i = 0; i < header.size(); ++i) {
    const JobColumn* column = header[i];
    std::string& text = row.cells[i];
    if (column == nullptr) continue;
    if (text.empty() || (!column->is_text && is_missing(text))) {
      if (column->required) throw Damage{"too few fields", fmt::format("it has no {}", column->name)};
    } else {
      if (!column->is_text) text = in_plain_digits(*column, text, mark);
      column->apply(job, {column->name, text, zone, out.source().memory_unit.value_or(Bytes{1})});
    }
  }
  if (job.request.hosts > job.request.cores) {
    throw Damage{"bad value",
                 fmt::format("{} cores cannot spread over {} hosts", job.request.cores, job.request.hosts)};
  }
  out.add_and_tell(job);
  return job.submit;
}

bool is_header(std::string_view line) {
  const std::vector<std::string_view> cells = split(line, ",;\t\"");
  const auto required = std::ranges::count_if(cells, [](std::string_view cell) {
    const JobColumn* column = find_job_column(to_lower(trim(cell)));
    return column != nullptr && column->required;
  });
  return required > 0 && !trim(line).starts_with("; ") && !CsvReader::is_preamble(line);
}

// A header outweighs whatever the rows look like. A title may stand above it.
std::size_t evidence(std::span<const std::string_view> sample) {
  constexpr int most_title_lines = 5;
  int titles = 0;
  for (const std::string_view line : sample) {
    if (is_header(line)) return sample.size() + 1;
    if (CsvReader::is_preamble(line)) continue;
    const bool is_record =
        trim(line).starts_with(';') || std::ranges::count(line, ':') > 10 || line.starts_with("\"JOB_");
    if (is_record || ++titles > most_title_lines) break;
  }
  return 0;
}

DateOrder order_in_title(std::span<const std::string_view> sample) {
  for (const std::string_view line : sample) {
    if (is_header(line) || date_order_in(line) != DateOrder::unknown) return date_order_in(line);
  }
  return DateOrder::unknown;
}

// The jobs' own dates outrank those of comments and other columns. A text, such as a job's name, says nothing.
DateOrder order_in_rows(std::span<const std::string_view> sample, const Header& header, CsvReader& csv) {
  DateOrder elsewhere = DateOrder::unknown;
  bool within_quotes = false;
  for (const std::string_view line : sample) {
    const bool opens_a_row = !within_quotes && !CsvReader::is_preamble(line);
    within_quotes = within_quotes != (std::ranges::count(line, '"') % 2 == 1);
    const DateOrder in_line = date_order_in(line);
    if (!opens_a_row && elsewhere == DateOrder::unknown) elsewhere = in_line;
    if (!opens_a_row || in_line == DateOrder::unknown) continue;
    const std::vector<std::string>& cells = csv.cells_of(line);
    for (std::size_t at = 0; at < std::min(cells.size(), header.size()); ++at) {
      const DateOrder order = date_order_in(cells[at]);
      if (header[at] != nullptr && !header[at]->is_text && order != DateOrder::unknown) return order;
      if (header[at] == nullptr && elsewhere == DateOrder::unknown) elsewhere = order;
    }
  }
  return elsewhere;
}

void read(Lines& lines, Collector& out) {
  const DateOrder in_title = order_in_title(lines.sample());
  CsvReader csv(lines, is_header);
  const CsvRow* first = csv.next();
  if (first == nullptr) return;
  const Header header = read_header(*first, lines.name(), out.notes());
  const TimeZone zone = out.options().zone.or_order(order_in_rows(lines.sample(), header, csv)).or_order(in_title);
  SubmitRange submits;
  while (CsvRow* row = csv.next()) {
    if (lines.ended_within_a_line() && row->line == lines.number() && row->cells.size() < header.size()) {
      out.notes().warn(fmt::format("{}:{}: the last row is short and has no line ending. Is the file cut off?",
                                   lines.name(), row->line));
    }
    out.record(row->line, [&] { submits.add(read_row(*row, header, csv.decimal_mark(), zone, out)); });
  }
  submits.review(lines.name(), out.notes());
}

}  // namespace
}  // namespace joulesim::table

constinit const joulesim::Format joulesim::table_format{"table", "a job table (CSV with submit, runtime and cores)",
                                                        table::evidence, table::read};
