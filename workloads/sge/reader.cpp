// Grid Engine's `accounting` file, from Sun, Son of Grid Engine and Univa.
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>

#include "models/text/parse.hpp"
#include "workloads/formats.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/sge/record.hpp"

namespace joulesim::sge {
namespace {

class Reader {
 public:
  explicit Reader(Collector& out) : out_(out), source_(out.source()) {}

  void read(std::string_view line) {
    record_.parse(line);
    const Time submit = epoch_field("the submit time", record_[Field::submit]);
    const Time start = epoch_field("the start time", record_[Field::start]);
    const Time end = epoch_field("the end time", record_[Field::end]);
    const std::int32_t slots = count_field("slots", record_[Field::slots]);
    const bool failed = integer_field("failed", record_[Field::failed]) != 0;

    if (out_.is_repeat(line)) return out_.skip("duplicate");
    if (source_.skip_slave_job && submit == Time{}) return out_.skip("zero submit");
    if (source_.skip_sub_task && !record_.text(Field::pe_task).empty()) return out_.skip("PE sub-task");
    if (source_.skip_failed_job && failed) return out_.skip("failed");
    if (out_.options().on_record) out_.options().on_record(record_.properties());
    if (start == Time{}) return out_.skip("never started");
    if (end == Time{}) return out_.skip("not ended");
    if (slots == 0) return out_.skip("no slots");

    JobDraft job = identity();
    job.submit = submit == Time{} ? start : submit;
    job.recorded.start = start;
    job.recorded.runtime = end - start;  // ru_wallclock can be 0 for a job that ran.
    add_usage(job);
    add_request(job, slots);
    const bool on_one_host = job.request.hosts == 1 || slots == 1;
    const std::int32_t slots_on_master = on_one_host ? slots : std::min(slots, job.request.cores_per_host);
    out_.add(job);
    out_.ran_on(record_.text(Field::host), slots_on_master, start, end);
  }

 private:
  [[nodiscard]] JobDraft identity() const {
    return {.id = integer_field("the job number", record_[Field::job_number]),
            .task = record_[Field::task].starts_with('-') ? 0 : count_field("the array task", record_[Field::task]),
            .name = record_[Field::job_name],
            .user = record_[Field::owner],
            .group = record_.text(Field::group),
            .project = record_.text(Field::project),
            .account = record_.text(Field::account),
            .department = record_.text(Field::department),
            .queue = record_.text(Field::queue)};
  }

  void add_usage(JobDraft& job) const {
    job.recorded.cpu_time = cpu_time_from(parse_number(record_[Field::cpu]).value_or(-1));
    job.recorded.exit_status = static_cast<std::int32_t>(integer_field("the exit status", record_[Field::exit_status]));
    job.memory_used = checked_size(parse_number(record_[Field::maxvmem]).value_or(0), Bytes{1}).value_or(Bytes{});
  }

  void add_request(JobDraft& job, std::int32_t slots) {
    const Category& category = category_of(record_[Field::category]);
    const PeShape shape = slots > 1 ? shape_of(record_.text(Field::granted_pe)) : PeShape{};
    job.limit = category.limit;
    job.asked_queues = category.queues;
    job.memory_requested = category.memory;
    job.request = {.cores = slots,
                   .hosts = shape.hosts,
                   .cores_per_host = shape.cores_per_host,
                   .gpus = category.gpus,
                   .exclusive = category.exclusive,
                   .round_robin = shape.round_robin};
    job.strings.binding = category.binding;
    if (!out_.options().resources.empty()) job.resources = category.resources;
  }

  // Categories repeat, so each is parsed once.
  const Category& category_of(std::string_view text) {
    constexpr std::size_t most_remembered = 100'000;
    key_ = text;
    if (const auto known = categories_.find(key_); known != categories_.end()) return known->second;
    if (categories_.size() == most_remembered) categories_.clear();
    auto& [kept_text, category] = *categories_.try_emplace(key_).first;
    category = parse_category(kept_text, source_.memory_unit.value_or(Bytes{1}));
    for (const std::string_view resource : category.other_resources) out_.asks_for(resource);
    if (category.memory > Bytes{} && !source_.memory_per && !std::exchange(memory_guessed_, true)) {
      out_.guess_memory("Grid Engine memory requests are for each slot (workload.memory_per).");
    }
    return category;
  }

  PeShape shape_of(std::string_view pe) {
    if (pe.empty()) return {.hosts = 1};
    if (const auto known = shapes_.find(pe); known != shapes_.end()) return known->second;
    out_.saw_pe(pe);
    const auto given = source_.pe_shapes.find(pe);
    const PeShape shape = given != source_.pe_shapes.end() ? given->second : guess_pe_shape(pe);
    if (given == source_.pe_shapes.end()) out_.guess_pe(pe, shape);
    return shapes_.emplace(pe, shape).first->second;
  }

  Collector& out_;
  const TraceSource& source_;
  Record record_;
  std::string key_;
  std::unordered_map<std::string, Category> categories_;
  std::map<std::string, PeShape, std::less<>> shapes_;
  bool memory_guessed_ = false;
};

// The `reporting` file has the same records behind "TIME:acct:", among records of other types.
std::optional<std::string_view> take_reporting_type(std::string_view& line) {
  constexpr std::size_t shortest_time = 10;
  if (!is_digit(line.front())) return std::nullopt;
  std::string_view rest = line;
  const std::string_view time = take_until(rest, ":");
  if (time.size() < shortest_time || !parse_integer(time)) return std::nullopt;
  const std::string_view type = take_until(rest, ":");
  line = rest;
  return type;
}

std::size_t evidence(std::span<const std::string_view> sample) {
  return static_cast<std::size_t>(std::ranges::count_if(sample, [](std::string_view line) {
    const auto colons = static_cast<std::size_t>(std::ranges::count(line, ':'));
    return line.starts_with("# Version: ") || (colons >= field_count / 2 && line.front() != '"' && line.front() != '{');
  }));
}

void read(Lines& lines, Collector& out) {
  Reader reader(out);
  while (const auto next = lines.next()) {
    std::string_view line = trim(*next);
    if (line.size() <= 1 || line.front() == '#') continue;
    out.record(lines.number(), [&] {
      if (take_reporting_type(line).value_or("acct") == "acct") {
        reader.read(line);
      } else {
        out.skip("other record type");
      }
    });
  }
}

}  // namespace
}  // namespace joulesim::sge

constinit const joulesim::Format joulesim::sge_format{"sge", "Grid Engine accounting", sge::evidence, sge::read};
