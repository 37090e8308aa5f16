#include "workloads/table/columns.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "models/text/parse.hpp"

namespace joulesim {
namespace {

template <class Value>
Value checked(const std::optional<Value>& value, const Cell& cell) {
  if (!value) bad_field(cell.column, cell.text);
  return *value;
}

std::int32_t count_in(const Cell& cell) { return count_field(cell.column, cell.text); }
Duration duration_in(const Cell& cell) { return checked(parse_duration(cell.text), cell); }

// A date, or the seconds or duration since the epoch.
Time time_in(const Cell& cell) {
  const auto date = cell.zone.parse(cell.text);
  const Time time = date ? *date : Time{duration_in(cell)};
  if (time < Time{} || time > latest_time) bad_field(cell.column, cell.text);
  return time;
}

template <std::string_view JobDraft::* field>
constexpr JobColumn text_column(std::string_view name) {
  return {name, [](JobDraft& job, const Cell& cell) { job.*field = cell.text; }, true};
}

void set_cores(JobDraft& job, const Cell& cell) {
  job.request.cores = count_in(cell);
  if (job.request.cores == 0) bad_field(cell.column, cell.text);
}

void set_limit(JobDraft& job, const Cell& cell) {
  const Duration limit = cell.text == "-1" ? Duration{} : duration_in(cell);
  job.limit = limit > Duration{} ? std::optional(limit) : std::nullopt;
}

void set_memory(JobDraft& job, const Cell& cell) {
  job.memory_requested = job.memory_used = checked(parse_size(cell.text, cell.memory_unit), cell);
  job.memory_per = MemoryPer::job;
}

void set_hosts(JobDraft& job, const Cell& cell) {
  job.request.hosts = count_in(cell);
  job.request.cores_per_host = 0;
}

void set_ghz(JobDraft& job, const Cell& cell) {
  const double ghz = number_field(cell.column, cell.text);
  if (ghz != 0 && (ghz < lowest_ghz || ghz > highest_ghz)) bad_field(cell.column, cell.text);
  job.request.frequency = from_ghz(ghz);
}

void set_cpu_time(JobDraft& job, const Cell& cell) {
  const auto seconds = parse_number(cell.text);  // Summed over cores, it may exceed any one duration.
  job.recorded.cpu_time = seconds ? cpu_time_from(*seconds) : duration_in(cell);
}

void set_exit_status(JobDraft& job, const Cell& cell) {
  const std::int64_t status = integer_field(cell.column, cell.text);
  if (status < INT32_MIN || status > INT32_MAX) bad_field(cell.column, cell.text);
  job.recorded.exit_status = static_cast<std::int32_t>(status);
}

constexpr auto columns = std::to_array<JobColumn>({
    {.name = "submit", .apply = [](JobDraft& job, const Cell& cell) { job.submit = time_in(cell); }, .required = true},
    {.name = "runtime",
     .apply = [](JobDraft& job, const Cell& cell) { job.recorded.runtime = duration_in(cell); },
     .required = true},
    {.name = "cores", .apply = set_cores, .required = true},
    {"id", [](JobDraft& job, const Cell& cell) { job.id = integer_field(cell.column, cell.text); }},
    {"task", [](JobDraft& job, const Cell& cell) { job.task = count_in(cell); }},
    {"limit", set_limit},
    text_column<&JobDraft::user>("user"),
    text_column<&JobDraft::group>("group"),
    text_column<&JobDraft::project>("project"),
    text_column<&JobDraft::account>("account"),
    text_column<&JobDraft::department>("department"),
    text_column<&JobDraft::qos>("qos"),
    text_column<&JobDraft::queue>("queue"),
    text_column<&JobDraft::name>("name"),
    {"begin", [](JobDraft& job, const Cell& cell) { job.request.begin = time_in(cell); }},
    {"memory", set_memory},
    {"hosts", set_hosts},
    {"exclusive",
     [](JobDraft& job, const Cell& cell) { job.request.exclusive = checked(parse_boolean(cell.text), cell); }},
    {"gpus", [](JobDraft& job, const Cell& cell) { job.request.gpus = count_in(cell); }},
    {"ghz", set_ghz},
    {"start", [](JobDraft& job, const Cell& cell) { job.recorded.start = time_in(cell); }},
    {"cpu_time", set_cpu_time},
    {"exit_status", set_exit_status},
    {"resources"},
    {"priority"},
    {"reserve"},
    {"gpu"},
    {"affinity"},
    {"energy_tag"},
    {"energy_policy"},
    {"after"},
});

}  // namespace

std::span<const JobColumn> job_columns() { return columns; }

std::vector<std::string_view> job_column_names() {
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &JobColumn::name);
  return names;
}

const JobColumn* find_job_column(std::string_view name) {
  const auto* found = std::ranges::find(columns, name, &JobColumn::name);
  return found != columns.end() ? found : nullptr;
}

}  // namespace joulesim
