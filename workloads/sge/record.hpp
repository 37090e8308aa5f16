// One line of Grid Engine's accounting(5), split into its fields even if some of them contain colons.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "workloads/trace.hpp"

namespace joulesim::sge {

// clang-format off
enum class Field : std::uint8_t {
  queue, host, group, owner, job_name, job_number, account, priority, submit, start, end, failed, exit_status,
  ru_wallclock, ru_utime, ru_stime, ru_maxrss, ru_ixrss, ru_ismrss, ru_idrss, ru_isrss, ru_minflt, ru_majflt, ru_nswap,
  ru_inblock, ru_oublock, ru_msgsnd, ru_msgrcv, ru_nsignals, ru_nvcsw, ru_nivcsw,
  project, department, granted_pe, slots, task, cpu, mem, io, category, io_wait, pe_task, maxvmem,
};
// clang-format on

// Every Grid Engine version writes these fields. Later versions append more.
inline constexpr std::size_t field_count = 43;

// The field names that `qacct -j` prints, in the order of Field.
std::span<const std::string_view> qacct_names();

// "[[CC]YY]MMDDhhmm[.SS]", as `qsub -a` and `qacct -b` take it. The year is by default that of `now`.
std::optional<Time> parse_date_time(std::string_view text, const TimeZone& zone, Time now);

class Record {
 public:
  // Throws Damage. The fields are views of `line`.
  void parse(std::string_view line);
  // Sets a field of a record read from JSON or `qacct -j`. The text must outlive the Record.
  void set(Field field, std::string_view text) { fields_[static_cast<std::size_t>(field)] = text; }

  std::string_view operator[](Field field) const { return fields_[static_cast<std::size_t>(field)]; }
  // Like operator[], but "NONE" becomes empty.
  [[nodiscard]] std::string_view text(Field field) const { return (*this)[field] == "NONE" ? "" : (*this)[field]; }

  // The id and submit time of the job's advance reservation. Empty if the record lacks those fields.
  [[nodiscard]] std::pair<std::string_view, std::string_view> reservation() const { return reservation_; }

  // The fields under the property names and aliases of the SAFE accounting framework's SGE parser.
  [[nodiscard]] std::vector<Property> properties() const;

 private:
  [[nodiscard]] std::size_t find_numbers(std::size_t first_shift) const;
  [[nodiscard]] bool holds_two_records(std::size_t priority) const;
  [[nodiscard]] std::size_t find_io_wait(std::size_t category) const;
  // The pieces from `first` up to, but not including, `last`, with the colons between them.
  [[nodiscard]] std::string_view joined(std::size_t first, std::size_t last) const;

  std::vector<std::string_view> pieces_;
  std::array<std::string_view, field_count> fields_;
  std::pair<std::string_view, std::string_view> reservation_;
};

}  // namespace joulesim::sge
