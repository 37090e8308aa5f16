// The times at which Slurm's nodes took no jobs, or only some: sacctmgr's events and scontrol's reservations.
#include <fmt/core.h>

#include <algorithm>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/slurm/site.hpp"

namespace joulesim::slurm {
namespace {

Time time_of(const KeyValues& row, std::string_view keys, const Draft& draft) {
  const KeyValue* given = row.find(keys);
  if (given == nullptr || is_off(given->value)) return never;
  const auto time = parse_number(given->value) < 100'000'000 && parse_number(given->value)
                        ? std::nullopt
                        : draft.zone.parse(given->value);
  if (!time)
    throw InputError(given->line.place(), fmt::format("{} cannot be {}", printable(given->key), quote(given->value)),
                     "Give a time like 2024-03-01T08:00:00: unset SLURM_TIME_FORMAT.");
  return *time;
}

// The jobs that a failure ended are in the trace, so a node that was down is only closed: it ends no further job.
void write_events(const Site& site, Draft& draft) {
  struct Outage {
    Draft::HostChoice hosts;
    SiteLine line;
  };
  std::map<std::tuple<Time, Time, std::string>, Outage> outages;
  const std::string cluster = site.settings["clustername"];
  for (const KeyValues& event : site.events) {
    const std::string state = to_lower(event["state"]);
    const auto has = [&](std::string_view word) { return state.find(word) != std::string::npos; };
    const bool is_out = state.empty() || has("drain") || has("drng") || has("fail") || has("maint") ||
                        (state.starts_with("down") && !has("power") && !has("~"));
    const bool is_elsewhere =
        !cluster.empty() && event.find("cluster") != nullptr && to_lower(event["cluster"]) != to_lower(cluster);
    if (event.find("nodename") == nullptr || !is_out || is_elsewhere) continue;
    const std::string comment(trim(event["state"] + " " + event["reason"]));
    Outage& outage =
        outages
            .try_emplace({time_of(event, "timestart start", draft), time_of(event, "timeend end", draft), comment},
                         Outage{{}, event.line()})
            .first->second;
    if (const ListedHost* host = draft.hosts.find(event["nodename"])) outage.hosts.insert(host);
  }
  for (const auto& [key, outage] : outages)
    draft.close_hosts(outage.hosts, std::get<0>(key), std::get<1>(key), std::get<2>(key), outage.line);
}

// "-bo" is everyone but bo.
std::vector<std::string> patterns_in(const std::string& list) {
  std::vector<std::string> patterns;
  for (const std::string_view name : split(list, ","))
    patterns.push_back(name.starts_with('-') ? "!" + std::string(name.substr(1)) : std::string(name));
  return patterns;
}

void write_period(const KeyValues& reservation, const Setting& hosts, Time from, Time to, Draft& draft) {
  const SiteLine& line = reservation.line();
  const bool is_for_nobody = reservation["users"] == "root" && reservation.find("accounts") == nullptr &&
                             !draft.names_in_trace(&Owner::user).contains("root");
  const bool is_maintenance = is_for_nobody && has_flag(reservation["flags"], "maint");
  const Draft::Table table =
      draft.new_table(is_maintenance ? "events" : "reservations", reservation["reservationname"]);
  draft.read(table, is_maintenance ? "at" : "from", text_setting(draft.zone.iso(from)), line);
  draft.read(table, is_maintenance ? "until" : "to", text_setting(draft.zone.iso(to)), line);
  draft.read(table, "hosts", hosts, line);
  if (is_maintenance) return draft.read(table, "action", text_setting("maintenance"), line);
  if (std::ranges::all_of(draft.trace->files, &FileReport::names_reservations) &&
      !has_flag(reservation["flags"], "magnetic"))
    draft.read(table, "name", text_setting(reservation["reservationname"]), line);
  for (const char* key : {"users", "accounts"}) {
    if (reservation.find(key) != nullptr) draft.read(table, key, list_setting(patterns_in(reservation[key])), line);
  }
}

// scontrol shows only the next time of a reservation that repeats.
void write_reservation(const KeyValues& reservation, Draft& draft) {
  using namespace std::chrono;
  const auto refuse = [&](std::string_view effect) {
    draft.leave_out(reservation.line(), "reservation " + reservation["reservationname"], effect);
  };
  const std::string flags = reservation["flags"];
  const auto hosts = draft.hosts_setting(draft.choose(reservation["nodes"], reservation.line()));
  if (!hosts || reservation.find("coreids") != nullptr)
    return refuse("It holds single cores, licences or nodes that no listing has.");
  if (reservation.find("users accounts") == nullptr)
    return refuse("It keeps nodes for groups, whose members are not known.");
  if (has_flag(flags, "time_float")) return refuse("It moves with the clock, and keeps long jobs off its nodes.");
  const Time from = time_of(reservation, "starttime", draft);
  const Time to = std::min(time_of(reservation, "endtime", draft), latest_time);
  if (from >= to) return;
  Duration period{};
  if (has_flag(flags, "daily")) period = days{1};
  if (has_flag(flags, "weekly")) period = weeks{1};
  if (has_flag(flags, "hourly") || has_flag(flags, "weekday") || has_flag(flags, "weekend") ||
      (period > Duration{} && from - period > draft.first_submit))
    refuse("It repeats, and is simulated only from the time that the listing shows.");
  constexpr int most_repeats = 1000;
  for (int round = 0;
       round == 0 || (period > Duration{} && from + period * round < draft.last_end && round < most_repeats); ++round) {
    const Duration later =
        period * round + draft.zone.offset_at(from).ahead - draft.zone.offset_at(from + period * round).ahead;
    if (to + later > draft.first_submit) write_period(reservation, *hosts, from + later, to + later, draft);
  }
}

}  // namespace

void write_downtime(Site& site, Draft& draft) {
  write_events(site, draft);
  std::set<std::pair<std::string, std::string>> seen;
  for (const KeyValues& reservation : site.reservations) {
    if (seen.emplace(reservation["reservationname"], reservation["starttime"]).second)
      write_reservation(reservation, draft);
  }
}

}  // namespace joulesim::slurm
