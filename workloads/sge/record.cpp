#include "workloads/sge/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "text/parse.hpp"
#include "workloads/io/scan.hpp"

namespace joulesim::sge {
namespace {

constexpr std::size_t at(Field field) { return static_cast<std::size_t>(field); }

bool is_integer(std::string_view text) { return parse_integer(text).has_value(); }

// C prints usage that went wrong as nan or inf.
bool is_number(std::string_view text) {
  const auto plain = [](char c) { return is_digit(c) || c == '.'; };
  if (!text.empty() && std::ranges::all_of(text, plain)) return true;
  return parse_number(text) || text == "nan" || text == "-nan" || text == "inf";
}

}  // namespace

std::span<const std::string_view> qacct_names() {
  static const std::vector<std::string_view> names = split(
      "qname hostname group owner jobname jobnumber account priority qsub_time start_time end_time failed exit_status "
      "ru_wallclock ru_utime ru_stime ru_maxrss ru_ixrss ru_ismrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap "
      "ru_inblock ru_oublock ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw project department granted_pe slots "
      "taskid cpu mem io category iow pe_taskid maxvmem",
      " ");
  return names;
}

std::optional<Time> parse_date_time(std::string_view text, const TimeZone& zone, Time now) {
  std::string digits(take_until(text, "."));
  if (!std::ranges::all_of(digits, is_digit)) return std::nullopt;
  if (digits.size() == 8) digits.insert(0, zone.brief(now), 0, 4);
  if (digits.size() == 10) digits.insert(0, digits < "70" ? "20" : "19");
  if (digits.size() != 12) return std::nullopt;
  const auto part = [&](std::size_t first) { return digits.substr(first, 2); };
  return zone.parse(fmt::format("{}{}-{}-{}T{}:{}:{}", part(0), part(2), part(4), part(6), part(8), part(10),
                                text.empty() ? "00" : text));
}

void Record::parse(std::string_view line) {
  pieces_.clear();
  std::size_t first = 0;
  const auto end_piece = [&](std::size_t last) {
    pieces_.emplace_back(line.data() + first, last - first);
    first = last + 1;
  };
  for (std::size_t from = 0; from < line.size(); from += bytes_per_mask)
    for_each_mark(match_mask(line.substr(from), [](ByteVector c) { return c == ':'; }), from, end_piece);
  end_piece(line.size());
  if (pieces_.size() < field_count) {
    throw Damage{"too few fields", fmt::format("it has {} of at least {} fields", pieces_.size(), field_count)};
  }

  const std::size_t priority = find_numbers(0);
  if (priority == pieces_.size())
    throw Damage{"bad value", "its times, usage and slots are not numbers in their places"};
  if (holds_two_records(priority)) throw Damage{"two records on a line", "it runs on into another record"};
  std::size_t job_number = priority - 2;
  while (job_number > at(Field::job_number) && !is_integer(pieces_[job_number])) --job_number;
  const std::size_t category = priority + at(Field::category) - at(Field::priority);
  const std::size_t io_wait = find_io_wait(category);

  const auto copy = [&](std::size_t from, std::size_t count, Field to) {
    std::ranges::copy(std::span(pieces_).subspan(from, count), &fields_[at(to)]);
  };
  copy(0, at(Field::job_name), Field::queue);
  fields_[at(Field::job_name)] = joined(at(Field::job_name), job_number);
  fields_[at(Field::job_number)] = pieces_[job_number];
  fields_[at(Field::account)] = joined(job_number + 1, priority);
  copy(priority, category - priority, Field::priority);
  fields_[at(Field::category)] = joined(category, io_wait);
  copy(io_wait, field_count - at(Field::io_wait), Field::io_wait);
  const std::size_t next = io_wait + field_count - at(Field::io_wait);
  reservation_ = {};
  if (next + 1 < pieces_.size()) reservation_ = {pieces_[next], pieces_[next + 1]};
}

// The piece that is the priority: it opens a long run of numbers, which the slots follow at a fixed distance.
// The number of pieces if there is none.
std::size_t Record::find_numbers(std::size_t first_shift) const {
  for (std::size_t shift = first_shift; shift + field_count <= pieces_.size(); ++shift) {
    const auto all = [&](Field first, Field last, auto test) {
      return std::ranges::all_of(std::span(pieces_).subspan(shift + at(first), at(last) - at(first) + 1), test);
    };
    const auto all_numbers = [&](Field first, Field last) {
      const auto is_unusual = [](ByteVector c) { return ((c < '0') | (c > ':')) & (c != '.'); };
      return any_byte(joined(shift + at(first), shift + at(last) + 1), is_unusual)
                 ? all(first, last, is_number)
                 : all(first, last, [](std::string_view text) { return !text.empty(); });
    };
    if (all(Field::priority, Field::exit_status, is_integer) && all(Field::slots, Field::task, is_integer) &&
        all_numbers(Field::ru_wallclock, Field::ru_nivcsw) && all_numbers(Field::cpu, Field::io)) {
      return shift + at(Field::priority);
    }
  }
  return pieces_.size();
}

// After a crash or a full disk, a record can be cut off anywhere, and the next be written straight behind it.
bool Record::holds_two_records(std::size_t priority) const {
  const std::size_t shift = priority - at(Field::priority);
  const bool name_holds_a_head = shift >= at(Field::job_name) && pieces_[shift].ends_with(".q");
  const bool name_holds_times = shift > at(Field::submit) && is_integer(pieces_[at(Field::priority)]) &&
                                parse_integer(pieces_[at(Field::submit)]) > 100'000'000;
  return name_holds_a_head || name_holds_times || find_numbers(shift + at(Field::task)) != pieces_.size();
}

// The PE task stands between two numbers. So can a piece of the category, as in "h_rt=1:0:0,h_vmem=1G".
std::size_t Record::find_io_wait(std::size_t category) const {
  const auto is_pe_task = [](std::string_view text) {
    return text == "NONE" || (!is_number(text) && text.find_first_of("=, ") == std::string_view::npos &&
                              text.find('.') != std::string_view::npos && is_digit(text.front()));
  };
  for (std::size_t i = category + 1; i + 2 < pieces_.size(); ++i) {
    if (is_number(pieces_[i]) && is_pe_task(pieces_[i + 1]) && is_number(pieces_[i + 2])) return i;
  }
  // A PE task that is not of the usual form, "1.node02".
  if (is_number(pieces_[category + 1]) && is_number(pieces_[category + 3])) return category + 1;
  throw Damage{"bad value", "the fields after its category are not I/O wait, PE task and maxvmem"};
}

std::string_view Record::joined(std::size_t first, std::size_t last) const {
  return {pieces_[first].begin(), pieces_[last - 1].end()};
}

}  // namespace joulesim::sge
