// Where readers put what they find: jobs, and the count of records that are not jobs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "workloads/cleaning/copied_jobs.hpp"
#include "workloads/trace.hpp"

namespace joulesim {

class Collector {
 public:
  Collector(const ReadOptions& options, std::size_t files, Notes& notes);
  ~Collector();

  // `share_read` tells how much of all the files is read, or zero if that is unknown.
  void begin_file(const TraceSource& source, std::string shown_name, std::function<double()> share_read = {});
  void end_file(InputRecord input);
  // Cleans the trace, and puts the jobs in submit order.
  Trace finish();

  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] const TraceSource& source() const { return *source_; }
  [[nodiscard]] FileReport& file() { return trace_.files.back(); }
  [[nodiscard]] Notes& notes() { return notes_; }
  [[nodiscard]] const std::string& first_damage() const { return first_damage_; }

  // Counts a record that starts at `line`. `read` must call add() or skip() once, or throw Damage.
  template <class Read>
  void record(std::int64_t line, Read read) {
    ++file().records;
    line_ = line;
    try {
      read();
    } catch (const Damage& damage) {
      skip_damaged(line, damage);
    }
  }

  void add(JobDraft& job);
  // For a format that has no properties of its own: add(), and tell `on_record` of the job.
  void add_and_tell(JobDraft& job);
  // `reason` is a literal: records are counted by it.
  void skip(std::string_view reason) { ++file().skipped[reason]; }

  void warn_at(std::int64_t line, std::string_view text);

  // True if these very bytes came before, in any file.
  bool is_repeat(std::string_view record) { return is_repeat(fingerprint(record)); }
  // The same in two steps, which is faster with other work between them.
  [[nodiscard]] std::uint64_t fingerprint(std::string_view record) const;
  bool is_repeat(std::uint64_t fingerprint);
  // True if another file had this job, perhaps in another format.
  bool is_in_another_file(const JobDraft& job);
  [[nodiscard]] bool has_several_files() const { return has_several_files_; }
  // Says how near this file is to the scheduler's own record, which decides between copies of a job.
  void set_provenance(Provenance provenance);
  // For a file whose dependencies turn out to be none.
  void drop_dependencies_of_file();
  // For the tasks of that array in this file, whether they came before or are yet to come.
  void limit_array(std::int64_t id, std::int32_t most_running);
  // Of the job that was added last.
  void ran_on(std::string_view host, std::int32_t slots, Time start, Time end);
  void asks_for(std::string_view other_request);
  void guess_memory(std::string guess);
  void saw_pe(std::string_view name) { trace_.pes_seen.emplace(name); }
  void guess_pe(std::string_view name, PeShape shape) { trace_.pe_guesses.emplace(name, shape); }

 private:
  void skip_damaged(std::int64_t line, const Damage& damage);
  void make_room();
  void cut_long_names(JobDraft& job);
  void add_resources(JobDraft& job);
  void add_wishes(JobDraft& job);
  void apply_array_limits();
  [[nodiscard]] Request request_of(const JobDraft& job) const;

  struct Indexes;
  const ReadOptions& options_;
  bool has_several_files_;
  Notes& notes_;
  Trace trace_;
  std::unique_ptr<Indexes> indexes_;
  const TraceSource* source_ = nullptr;
  std::string shown_name_;
  std::function<double()> share_read_;
  std::int64_t line_ = 0;     // Of the record at hand.
  std::string first_damage_;  // In this file.
};

}  // namespace joulesim
