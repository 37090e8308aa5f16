#include "workloads/lsf/events.hpp"

#include <algorithm>
#include <cmath>

#include "text/parse.hpp"

namespace joulesim::lsf {
namespace {

// The limit is scaled by the CPU factor of the host that it was given for.
void read_new_job(Tokens& tokens, Collector& out) {
  constexpr std::size_t limits_before_the_run_limit = 9;
  tokens.skip(2);
  const std::int64_t id = tokens.integer("the job id");
  tokens.skip(3);
  const Time submit = epoch_field("the submit time", tokens.word());
  tokens.skip(6 + limits_before_the_run_limit);
  const double scaled = number_field("the run limit", tokens.word());
  while (!tokens.match("s")) tokens.skip(1);
  tokens.skip(1);
  const double factor = number_field("the CPU factor", tokens.word());
  const auto limit = checked_seconds(std::round(factor > 0 ? scaled / factor : scaled));
  if (limit > Duration{}) out.give_limit(id, submit, *limit);
}

// A host is opened by 1 and closed by 2. A queue is activated by 3 and inactivated by 4; closing it only stops submits.
void read_control(bool is_of_queue, Tokens& tokens, Collector& out) {
  tokens.skip(1);
  const Time time = epoch_field("the event time", tokens.word());
  const std::int64_t operation = tokens.integer("the operation");
  const std::int64_t opening = is_of_queue ? 3 : 1;
  if (operation != opening && operation != opening + 1) return;
  Closure closure{time, operation != opening, is_of_queue, to_utf8(tokens.text())};
  if (tokens.match("ns")) {
    tokens.skip(1);
    closure.user = to_utf8(tokens.text());
  }
  if (tokens.match("s")) closure.comment = to_utf8(tokens.text());
  out.add_closure(std::move(closure));
}

}  // namespace

bool is_event(std::string_view type) {
  static const std::vector<std::string_view> types = split(
      "JOB_NEW JOB_START JOB_START_ACCEPT JOB_EXECUTE JOB_STATUS JOB_CLEAN HOST_CTRL QUEUE_CTRL MBD_START LOAD_INDEX",
      " ");
  return std::ranges::count(types, type) > 0;
}

void read_event(std::string_view type, Tokens& tokens, Collector& out) {
  out.file().is_event_log = out.file().is_event_log || is_event(type);
  if (type == "JOB_NEW") read_new_job(tokens, out);
  if (type == "HOST_CTRL" || type == "QUEUE_CTRL") read_control(type == "QUEUE_CTRL", tokens, out);
}

}  // namespace joulesim::lsf
