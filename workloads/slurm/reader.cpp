// The output of Slurm's `sacct -P`.
#include <fmt/core.h>

#include <algorithm>

#include "text/error.hpp"
#include "text/format.hpp"
#include "text/host_list.hpp"
#include "text/limits.hpp"
#include "text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/io/bounds.hpp"
#include "workloads/io/prompt.hpp"
#include "workloads/slurm/rows.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::slurm {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view good_command =
    "sacct -a -X -P -D -S 2024-01-01 -o "
    "JobID,JobName,User,Group,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,"
    "Timelimit,State,ExitCode,NNodes,NCPUS,ReqMem,AllocTRES,NodeList,ConsumedEnergyRaw";

std::int32_t limit_after_percent(std::string_view text) {
  take_until(text, "%");
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(parse_integer(take_until(text, "]")).value_or(0), 0, INT32_MAX));
}

class Reader {
 public:
  Reader(Rows& rows, Collector& out) : row_(rows), out_(out) {}

  void read(std::string_view text) {
    row_.split(text);
    const std::string_view id = row_.has(Column::id) ? row_[Column::id] : row_[Column::raw_id];
    if (id.find('.') != std::string_view::npos) return out_.skip("step");
    JobDraft job = identity(id);
    if (const std::string_view reason = add_times(job); !reason.empty()) return out_.skip(reason);
    job.request.cores = count_of(Column::cpus, "cpu", row_[Column::requested_cpus]);
    if (job.request.cores == 0) return out_.skip("no slots");
    // Exports that overlap may differ in their other columns.
    const std::string key =
        fmt::format("{}|{}|{}", row_[Column::cluster], id, job.recorded.start.time_since_epoch().count());
    if (!id.empty() && (out_.is_repeat(key) || out_.is_in_another_file(job))) return out_.skip("duplicate");
    const std::int32_t nodes = add_request(job);
    add_usage(job);
    add_options(job);
    const Time end = job.recorded.start + job.recorded.runtime;
    const std::vector<std::string> names = out_.options().keep_hosts ? hosts() : std::vector<std::string>{};
    out_.add_and_report(job);
    for (const std::string& host : names)
      out_.ran_on(host, job.request.cores / std::max(nodes, 1), job.recorded.start, end);
  }

 private:
  // "12", "12_3", "12_[4-9%2]" for tasks that have not begun, or "12+0" for a part of a heterogeneous job.
  JobDraft identity(std::string_view id) {
    JobDraft job{.id = id.empty() ? out_.file().records : integer_field("the job id", take_until(id, "_+")),
                 .name = row_[Column::name],
                 .user = row_[Column::user].empty() ? row_[Column::uid] : row_[Column::user],
                 .group = row_[Column::group],
                 .project = row_[Column::wckey],
                 .account = row_[Column::account],
                 .qos = row_[Column::qos],
                 .queue = row_[Column::partition]};
    if (id.starts_with('[')) {
      out_.limit_array(job.id, limit_after_percent(id));
    } else if (!id.empty()) {
      job.task = count_field("the array task", id);
    }
    return job;
  }

  [[nodiscard]] std::optional<Time> time_in(Column column, std::string_view name) const {
    const std::string_view text = row_[column];
    if (text.empty() || text == "Unknown" || text == "None") return std::nullopt;
    const auto time = out_.options().zone.parse(text);
    if (!time || *time < Time{}) bad_field(name, text, "a time like 2024-03-01T08:00:00: unset SLURM_TIME_FORMAT");
    return time;
  }

  // Why it is no job, or nothing.
  std::string_view add_times(JobDraft& job) const {
    const auto elapsed = parse_duration(row_[row_.has(Column::elapsed) ? Column::elapsed : Column::raw_elapsed]);
    auto start = time_in(Column::start, "Start");
    const auto end = time_in(Column::end, "End");
    if (!row_.has(Column::start) && end && elapsed) start = *end - *elapsed;
    std::string_view state = row_[Column::state];
    state = take_until(state, " ");
    const bool was_only_cancelled = !row_.has(Column::node_list) && state.starts_with("CANCELLED") &&
                                    (elapsed ? elapsed == Duration{} : start == end);
    if (!start || row_[Column::node_list] == "None assigned" || state == "PENDING" || was_only_cancelled)
      return "never started";
    if ((row_.has(Column::end) && !end) || state == "RUNNING" || state == "SUSPENDED") return "not ended";
    if (!end && !elapsed) bad_field("Elapsed", row_[Column::elapsed]);
    // Local times have no zone, so a clock change can lie between them.
    const Duration apart = end && elapsed ? std::chrono::abs(*end - *start - *elapsed) : Duration{};
    job.recorded.runtime = !end || apart == 1h || apart == 30min ? *elapsed : *end - *start;
    job.submit = time_in(Column::submit, "Submit").value_or(*start);
    // In the hour that comes twice, a start before the submit is the later one.
    if (*start < job.submit && *start + 1h >= job.submit && out_.options().zone.offset_at(*start).until <= *start + 1h)
      *start += 1h;
    job.recorded.start = *start;
    job.request.begin = std::min(*start, time_in(Column::eligible, "Eligible").value_or(job.submit));
    if (job.request.begin > job.submit && !std::exchange(eligible_noted_, true))
      out_.notes().assume(
          "A Slurm job starts no earlier than it was Eligible, whether a begin time, a dependency or a hold kept it.");
    return {};
  }

  [[nodiscard]] std::string_view tres() const {
    return row_[Column::tres].empty() ? row_[Column::requested_tres] : row_[Column::tres];
  }

  [[nodiscard]] std::int32_t count_of(Column column, std::string_view in_tres, std::string_view otherwise) const {
    std::string_view text = row_[column];
    if (text.empty()) text = tres_value(tres(), in_tres);
    if (text.empty()) text = otherwise;
    const auto count = text.empty() ? 0 : parse_scaled(text, 1024);
    if (!count || *count < 0 || *count > most_cores_in_a_job) bad_field(fmt::format("the {} count", in_tres), text);
    return static_cast<std::int32_t>(*count);
  }

  [[nodiscard]] std::int32_t count_hosts() const {
    const std::int64_t count = count_host_list(row_[Column::node_list]);
    if (count > most_named_hosts)
      bad_field("NodeList", row_[Column::node_list], "at most " + format_count(most_named_hosts, "host"));
    return static_cast<std::int32_t>(count);
  }

  // Each is kept for each job, so a few wide ranges could take all memory.
  std::vector<std::string> hosts() {
    constexpr std::int64_t for_each_record = 200;
    const std::int64_t count = count_hosts();
    if (hosts_listed_ + count > 5 * most_named_hosts + for_each_record * out_.file().records) {
      if (!std::exchange(sampling_noted_, true))
        out_.notes().assume("The NodeLists name so many hosts that only some of them are used to infer the cluster.");
      return {};
    }
    hosts_listed_ += count;
    return expand_host_list(row_[Column::node_list], static_cast<std::size_t>(count))
        .value_or(std::vector<std::string>{});
  }

  // Returns the number of nodes, or 0 if it is not known.
  std::int32_t add_request(JobDraft& job) const {
    std::int32_t nodes = count_of(Column::nodes, "node", "");
    if (nodes == 0) nodes = count_hosts();
    Request& request = job.request;
    if (request.cores > 1) request.hosts = std::min(nodes, request.cores);
    const std::int64_t gpus = gpus_in_tres(tres());
    const std::int64_t each =
        gpus > 0 ? (gpus + std::max(nodes, 1) - 1) / std::max(nodes, 1) : gpus_in_gres(row_[Column::gres]);
    request.gpus = static_cast<std::int32_t>(std::min<std::int64_t>(each, INT32_MAX));
    const auto limit = parse_time_span(row_[row_.has(Column::limit) ? Column::limit : Column::raw_limit]);
    if (limit > Duration{}) job.limit = limit;
    add_memory(job);
    return nodes;
  }

  // "3000Mc" is for each CPU, and "48000Mn" for each node. Some versions print the first as the second, plus 2^31.
  void add_memory(JobDraft& job) const {
    constexpr std::int64_t for_each_cpu = std::int64_t{1} << 31;
    std::string_view text = row_[Column::memory];
    const bool has_scope = text.ends_with('c') || text.ends_with('n');
    if (text.empty()) text = tres_value(tres(), "mem");
    job.memory_per = !has_scope ? MemoryPer::job : MemoryPer::host;
    if (text.ends_with('c')) job.memory_per = MemoryPer::slot;
    job.states_memory_per = has_scope;
    text.remove_suffix(has_scope ? 1 : 0);
    if (const auto megabytes = text.ends_with('M') ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
        megabytes >= for_each_cpu) {
      job.memory_per = MemoryPer::slot;
      job.states_memory_per = true;
      job.memory_requested = checked_size(static_cast<double>(*megabytes - for_each_cpu), mebibyte).value_or(Bytes{});
    } else {
      job.memory_requested = parse_size(text, out_.source().memory_unit.value_or(mebibyte)).value_or(Bytes{});
    }
  }

  void add_usage(JobDraft& job) const {
    // With -X, the steps' CPU time is not summed, and shows as 0.
    if (const auto cpu_time = parse_duration(row_[Column::cpu_time]); cpu_time > Duration{})
      job.recorded.cpu_time = *cpu_time;
    auto joules = parse_number(row_[Column::energy]);
    if (!joules) joules = parse_number(tres_value(row_[Column::tres], "energy"));
    if (!joules) joules = parse_scaled(row_[Column::scaled_energy], 1000);
    job.recorded.energy = energy_from(joules.value_or(0));
    std::string_view signal = row_[Column::exit_code];
    const std::int64_t code = parse_integer(take_until(signal, ":")).value_or(0);
    const std::int64_t status =
        parse_integer(signal) > 0 ? 128 + (parse_integer(signal).value_or(0) & 0x7F) : code & 0xFF;
    const bool failed = row_.has(Column::state) && !row_[Column::state].starts_with("COMPLETED");
    job.recorded.exit_status = status == 0 && failed ? 1 : static_cast<std::int32_t>(status);
  }

  void add_options(JobDraft& job) {
    const std::string_view command = row_[Column::submit_line];
    if (command.empty()) return;
    job.request.array_limit = limit_after_percent(option_in(command, "--array", "-a"));
    job.condition = condition_ = as_condition(option_in(command, "--dependency", "-d"), job.name);
    job.request.exclusive = is_exclusive(command);
  }

  Rows& row_;
  Collector& out_;
  std::string condition_;  // Of the job at hand.
  std::int64_t hosts_listed_ = 0;
  bool sampling_noted_ = false;
  mutable bool eligible_noted_ = false;
};

bool looks_like_a_row(std::string_view line) {
  return std::ranges::count(line, '|') >= 2 && std::ranges::count(line, ':') < 40 && !trim(line).starts_with('"');
}

std::size_t evidence_of_sacct(std::span<const std::string_view> sample) {
  constexpr std::size_t most_before_the_header = 5;
  if (std::ranges::any_of(sample.first(std::min(sample.size(), most_before_the_header)), Rows::is_header))
    return sample.size() + 2;
  return static_cast<std::size_t>(std::ranges::count_if(sample, looks_like_a_row));
}

Rows columns_of(Lines& lines, const Collector& out) {
  const std::vector<std::string_view> sample = lines.sample();
  if (const auto header = std::ranges::find_if(sample, Rows::is_header); header != sample.end()) return Rows(*header);
  if (!out.source().columns.empty()) return Rows(out.source().columns);
  for (const std::string_view line : sample) {
    const std::vector<std::string_view> words = split(line, "|");
    const auto count = static_cast<std::size_t>(std::ranges::count(line, '|')) + (line.ends_with('|') ? 0 : 1);
    if ((count == 25 || count == 26) && parse_integer(words[std::min<std::size_t>(1, words.size() - 1)]))
      return Rows(Rows::usual_columns(count));
  }
  throw InputError(lines.name(), "looks like the output of sacct -P, but has no header to name its columns",
                   "Name them as you did for sacct, with --set workload.columns=JobID,User,Submit,Start,End,NCPUS.");
}

void require_enough(const Rows& rows, const std::string& file, Notes& notes) {
  const int times = (rows.has(Column::start) ? 1 : 0) + (rows.has(Column::end) ? 1 : 0) +
                    (rows.has(Column::elapsed) || rows.has(Column::raw_elapsed) ? 1 : 0);
  const bool has_cpus = rows.has(Column::cpus) || rows.has(Column::tres) || rows.has(Column::requested_cpus) ||
                        rows.has(Column::requested_tres);
  if (times < 2 || !has_cpus) {
    throw InputError(file,
                     has_cpus ? "is the output of sacct, but needs two of Start, End and Elapsed"
                              : "is the output of sacct, but has no NCPUS",
                     fmt::format("Export it with: {}", good_command));
  }
  if (!rows.has(Column::submit))
    notes.warn(file + " has no Submit column, so jobs are submitted at their recorded start.");
}

void read_sacct(Lines& lines, Collector& out) {
  constexpr std::int64_t most_lines_in_a_row = 50;
  out.set_provenance(Provenance::local_times);
  Rows rows = columns_of(lines, out);
  require_enough(rows, lines.name(), out.notes());
  Reader reader(rows, out);
  std::string open;  // A row that a newline in its text has cut.
  std::int64_t first_line = 0;
  const auto flush = [&] {
    if (!open.empty()) out.record(first_line, [&] { reader.read(open); });
    open.clear();
  };
  while (const auto line = lines.next()) {
    const bool is_header = Rows::is_header(*line);
    if (is_header || rows.is_whole(*line) || lines.number() > first_line + most_lines_in_a_row) flush();
    if (is_header) {  // Joined exports each have their own.
      rows = Rows(*line);
      require_enough(rows, lines.name(), out.notes());
      continue;
    }
    const bool has_no_bar = line->find('|') == std::string_view::npos;
    if (open.empty() && (has_no_bar ? trim(*line).empty() || out.file().records == 0 || is_prompt(*line)
                                    : is_prompt(*line) && !rows.is_whole(*line)))
      continue;
    if (open.empty()) first_line = lines.number();
    open.append(open.empty() ? "" : "\n").append(*line);
    require_short_record(lines, open.size(), first_line);
    if (rows.is_whole(open)) flush();
  }
  flush();
}

}  // namespace

const Format sacct_format{"slurm", "the output of sacct -P", evidence_of_sacct, read_sacct};

}  // namespace joulesim::slurm
