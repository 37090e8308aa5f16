// The settings of lsb.params and lsb.queues that govern LSF's dispatch turns.
#include <algorithm>
#include <cmath>

#include "text/parse.hpp"
#include "workloads/lsf/sections.hpp"

namespace joulesim::lsf {
namespace {

// The configuration counts in multiples of MBD_SLEEP_TIME, as in "MAX_RESERVE_TIME[40]", and bqueues in seconds.
void read_turns(const KeyValue& given, const Draft::Table& table, const std::string& key, Draft& draft) {
  std::string_view text = given.value;
  if (text.find('[') != std::string_view::npos) take_until(text, "[");
  const std::string count(trim(take_until(text, given.value.ends_with("seconds") ? " " : "]")));
  if (key.ends_with("reserve") && is_off(count)) return;
  draft.after_pools.emplace_back([=, &draft] {
    const auto seconds = given.value.ends_with("seconds") ? parse_number(count) : std::nullopt;
    const double sleep_time = std::max(1.0, parse_number(draft.text({"backfill"}, "mbd_sleep_time")).value_or(60));
    draft.read(table, key,
               seconds ? Setting(std::int64_t{std::llrint(std::ceil(std::clamp(*seconds / sleep_time, 0.0, 1e8)))}, {})
                       : scalar(count),
               given.line);
  });
}

}  // namespace

void read_dispatch_of_queue(KeyValues& fields, const std::string& name, Draft& draft) {
  const Draft::Table table{"backfill", "queues", name};
  draft.assume({"backfill"}, "policy", text_setting("lsf"), "the queues are LSF's");
  if (fields.find("resource_reserve") != nullptr) fields.take("slot_reserve");
  for (const char* key : {"slot_reserve", "resource_reserve", "job_accept_interval"}) {
    if (const auto given = fields.take(key)) read_turns(*given, table, key, draft);
  }
  if (const auto given = fields.take("new_job_sched_delay"))
    draft.read(table, "new_job_sched_delay", scalar(given->value), given->line);
  if (const auto given = fields.take("backfill"); given && parse_boolean(given->value) == true)
    draft.read(table, "backfill", scalar("true"), given->line);
}

void read_dispatch(KeyValues& fields, Draft& draft) {
  // lsf.cluster has a section of this name too.
  const KeyValue* of_batch =
      fields.find("default_queue mbd_sleep_time job_accept_interval job_scheduling_interval new_job_sched_delay");
  if (of_batch == nullptr) return;
  draft.read({"backfill"}, "policy", text_setting("lsf"), fields.line());
  for (const char* key : {"mbd_sleep_time", "job_accept_interval", "new_job_sched_delay"}) {
    if (const auto given = fields.take(key)) draft.read({"backfill"}, key, scalar(given->value), given->line);
  }
  draft.assume({"backfill"}, "job_accept_interval", scalar("1"), "LSF's default where lsb.params has none");
  // The interval may have a unit, and a second number for the longest that a turn may take.
  const auto given = fields.take("job_scheduling_interval");
  if (!given) return;
  std::string_view rest = given->value;
  const std::string_view number = take_until(rest, " \tm");
  const bool is_in_milliseconds = given->value.find("ms") != std::string::npos && parse_number(number);
  draft.read({"backfill"}, "job_scheduling_interval",
             is_in_milliseconds ? Setting(parse_number(number).value_or(0) / 1000, {}) : scalar(number), given->line);
}

}  // namespace joulesim::lsf
