// The job table: joulesim's own format, CSV with a header.
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "models/text/error.hpp"
#include "models/text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/table/bare_numbers.hpp"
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

void read_row(CsvRow& row, const Header& header, const DecimalMark& mark, const TimeZone& zone, BareNumbers& numbers,
              Collector& out) {
  if (row.unclosed_quote) throw Damage{"unclosed quote", "a quote is never closed"};
  while (row.cells.size() > header.size() && row.cells.back().empty()) row.cells.pop_back();
  if (row.cells.size() > header.size()) {
    throw Damage{"too many fields", fmt::format("it has {} cells for {} columns", row.cells.size(), header.size())};
  }
  row.cells.resize(header.size());
  const TraceSource& source = out.source();
  JobDraft job{.id = out.file().records};
  for (std::size_t i = 0; i < header.size(); ++i) {
    const JobColumn* column = header[i];
    std::string& text = row.cells[i];
    if (column == nullptr) continue;
    if (text.empty() || (!column->is_text && is_missing(text))) {
      if (column->required) throw Damage{"too few fields", fmt::format("it has no {}", column->name)};
    } else {
      if (!column->is_text) text = in_plain_digits(*column, text, mark);
      column->apply(job,
                    {column->name, text, zone, source.memory_unit.value_or(Bytes{1}), source.times, source.durations});
    }
  }
  if (job.request.hosts > job.request.cores) {
    throw Damage{"bad value",
                 fmt::format("{} cores cannot spread over {} hosts", job.request.cores, job.request.hosts)};
  }
  const auto cell = [&](std::string_view name) -> std::string_view {
    const auto place =
        std::ranges::find_if(header, [&](const JobColumn* any) { return any != nullptr && any->name == name; });
    return place != header.end() ? row.cells[static_cast<std::size_t>(place - header.begin())] : std::string_view{};
  };
  out.add_and_tell(job);
  numbers.add(cell("submit"), cell("start"), cell("runtime"), job);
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
  out.set_provenance(std::ranges::count(header, find_job_column("id")) > 0 ? Provenance::table
                                                                           : Provenance::table_without_ids);
  BareNumbers numbers;
  while (CsvRow* row = csv.next()) {
    if (lines.ended_within_a_line() && row->line == lines.number() && row->cells.size() < header.size()) {
      out.notes().warn(fmt::format("{}:{}: the last row is short and has no line ending. Is the file cut off?",
                                   lines.name(), row->line));
    }
    out.record(row->line, [&] { read_row(*row, header, csv.decimal_mark(), zone, numbers, out); });
  }
  numbers.require_seconds(lines.name(), out.source());
}

}  // namespace
}  // namespace joulesim::table

constinit const joulesim::Format joulesim::table_format{"table", "a job table (CSV with submit, runtime and cores)",
                                                        table::evidence, table::read};
