// The job table: joulesim's own format, CSV with a header.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/table/columns.hpp"
#include "workloads/table/csv.hpp"

namespace joulesim::table {
namespace {

using namespace std::chrono_literals;
using Header = std::vector<const JobColumn*>;  // Null for a column that is not ours.

// Detects a table whose unitless numbers, which are read as seconds, are more likely dates or days.
class BareNumbers {
 public:
  // Call it for each job, with the text of its cells and the job that was parsed from them.
  void add(std::string_view submit_cell, std::string_view start_cell, std::string_view runtime_cell,
           const JobDraft& job) {
    const std::optional<double> submit = parse_number(submit_cell);
    for (const double number : {submit.value_or(0), parse_number(start_cell).value_or(0)}) {
      if (number < first_day_number || number > last_day_number) continue;
      any_day_number_ = true;
      any_time_of_day_ = any_time_of_day_ || number != std::floor(number);
    }
    lead_over_zeros_ += job.submit > Time{} ? 1 : -1;
    if (job.submit > Time{}) first_submit_after_zero_ = std::min(first_submit_after_zero_, job.submit);
    first_submit_ = std::min(first_submit_, job.submit);
    last_submit_ = std::max(last_submit_, job.submit);
    longest_runtime_ = std::max(longest_runtime_, job.recorded.runtime);
    all_submits_bare_ = all_submits_bare_ && submit;
    all_runtimes_bare_ = all_runtimes_bare_ && parse_number(runtime_cell);
    any_runtime_fractional_ = any_runtime_fractional_ || job.recorded.runtime % 1s != Duration{};
  }

  // Throws InputError if the times look like dates or the run times like days, unless `source` gives their notation.
  void require_seconds(const std::string& file, const TraceSource& source) const {
    if (first_submit_ == never) return;
    // An empty cell of a spreadsheet may be saved as 0.
    const double least =
        to_seconds(any_time_of_day_ && lead_over_zeros_ > 0 ? first_submit_after_zero_ : first_submit_);
    const auto all_between = [&](double from, double to) {
      return all_submits_bare_ && least >= from && to_seconds(last_submit_) <= to;
    };
    const auto refuse_if = [&](bool doubtful, const char* like, const char* remedy) {
      if (!doubtful || source.times) return;
      throw InputError(file, fmt::format("has times that look like {}", like),
                       fmt::format(R"({}, or set workload.times = "seconds" if that is what they are.)", remedy));
    };
    refuse_if(all_between(first_day_number, last_day_number) ||
                  (any_day_number_ && !all_submits_bare_ && last_submit_ > real_dates),
              "a spreadsheet's day numbers", R"(Set workload.times = "days")");
    refuse_if(all_between(19'900'101, 20'500'101), "dates like 20240301", "Write them like 2024-03-01");
    refuse_if(all_between(199'001'010'000, 205'001'010'000), "202403010830", "Write them like 2024-03-01T08:30");

    // A spreadsheet gives the difference of two dates in days.
    const bool has_dates = !all_submits_bare_ || source.times == TimeNotation::days;
    const bool too_short = longest_runtime_ < 1s || (longest_runtime_ < 1min && last_submit_ - first_submit_ >= 1h);
    if (has_dates && all_runtimes_bare_ && any_runtime_fractional_ && too_short && !source.durations) {
      throw InputError(file, "its run times look like a spreadsheet's fractions of a day",
                       R"(Set workload.durations to "days", or to "seconds" if that is what they are.)");
    }
  }

 private:
  // A spreadsheet's day numbers for 1 January 2000 and 1 January 2050.
  static constexpr double first_day_number = 36'526;
  static constexpr double last_day_number = 54'789;
  static constexpr Time real_dates{100'000'000s};

  Time first_submit_ = never;
  Time last_submit_ = Time::min();
  Duration longest_runtime_{};
  bool all_submits_bare_ = true;
  bool all_runtimes_bare_ = true;
  bool any_runtime_fractional_ = false;
  bool any_day_number_ = false;   // A submit or start time looks like a spreadsheet's day number.
  bool any_time_of_day_ = false;  // Such a day number has a fraction.
  Time first_submit_after_zero_ = never;
  std::int64_t lead_over_zeros_ = 0;  // The number of nonzero submit times minus the number of zero ones.
};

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
      if (!column->is_text && !mark.is_always_plain()) text = in_plain_digits(*column, text, mark);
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
  out.add_and_report(job);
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
