// The default, wide and long layouts.
#include <fmt/format.h>

#include <algorithm>

#include "cli/views/bhosts/views.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

std::string counts_of(const HostRow& row, const BhostsStyle& style) {
  const SlotCounts counts = row.counts(style.allocated);
  return fmt::format(" {:>6} {:>6} {:>6} {:>6} {:>6} {:>6}", row.max_slots(), counts.all(), counts.run,
                     counts.system_suspended, counts.user_suspended, counts.reserved);
}

std::string or_dash(const std::optional<Bytes>& size) { return size ? lsf_size(*size) : "-"; }

void print_load(const HostView& host) {
  const LoadThresholds over =
      host.pool->rules.load.exceeded(host.busy_cores, host.pool->cores, host.free_memory().value_or(largest_size));
  const auto shown = [&](const std::string& figure, bool beyond) {
    if (!host.reports_load()) return std::string("-");
    return beyond ? "*" + figure : figure;
  };
  const std::string queue = fmt::format("{:.1f}", host.busy_cores);
  constexpr std::string_view line = " {:<13} {:>5} {:>5} {:>5} {:>5} {:>5} {:>5} {:>4} {:>5} {:>5} {:>5} {:>5} {:>6}\n";
  fmt::print("\n CURRENT LOAD USED FOR SCHEDULING:\n");
  fmt::print(line, "", "r15s", "r1m", "r15m", "ut", "pg", "io", "ls", "it", "tmp", "swp", "mem", "slots");
  fmt::print(line, "Total", shown(queue, false), shown(queue, over.run_queue.has_value()), shown(queue, false),
             shown(fmt::format("{:.0f}%", 100 * host.busy_cores / host.pool->cores), over.use.has_value()), "-", "-",
             "-", "-", "-", "-", shown(or_dash(host.free_memory()), over.memory.has_value()), host.free_slots);
  fmt::print(line, "Reserved", "0.0", "0.0", "0.0", "0%", "0.0", "0", "0", "0", "0M", "0M",
             host.pool->memory ? lsf_size(host.reserved_memory) : "-", "-");
}

void print_thresholds(const HostView& host) {
  const LoadThresholds& load = host.pool->rules.load;
  const auto number = [](const std::optional<double>& value) { return value ? fmt::format("{:.2g}", *value) : "-"; };
  constexpr std::string_view line = " {:<9}   - {:>5}     - {:>5}       -     -    -     -     -      - {:>6}\n";
  fmt::print(
      "\n\n LOAD THRESHOLD USED FOR SCHEDULING:\n           r15s   r1m  r15m   ut      pg    io   ls    it    tmp    "
      "swp    mem\n");
  fmt::print(line, "loadSched", load.run_queue ? fmt::format("{:.1f}", *load.run_queue) : "-", number(load.use),
             or_dash(load.memory));
  fmt::print(line, "loadStop", "-", "-", "-");
  if (const auto& rate = host.pool->rules.exit_rate) {
    fmt::print(
        "\n\n THRESHOLD AND LOAD USED FOR EXCEPTIONS:\n              JOB_EXIT_RATE\n Threshold {:>16.2f}\n Load      "
        "{:>16.2f}\n",
        static_cast<double>(*rate), static_cast<double>(host.exits));
  }
}

void print_admin_actions(const Survey& survey, const HostView& host) {
  const SiteState& site = survey.result.site;
  const auto comment = [](const std::string& text) {
    if (!text.empty()) fmt::print("\n ADMIN ACTION COMMENT: \"{}\"\n", printable(text));
  };
  if (site.open_comments.contains(host.id)) comment(site.open_comments.at(host.id));
  if (!site.locks.contains(host.id)) return;
  const std::vector<AdminLock>& locks = site.locks.at(host.id);
  if (locks.size() == 1 && locks.front().id.empty()) return comment(locks.front().comment);
  constexpr std::string_view line = " {:<24} {:<12} {:<12} {}\n";
  fmt::print("\n ADMIN ACTION COMMENT:\n");
  fmt::print(line, "EVENT_TIME", "ADMIN", "LOCK_ID", "COMMENT");
  for (const AdminLock& lock : locks) {
    std::string_view id = lock.id;
    fmt::print(line, lsf_time(lock.time, survey.state.zone), printable(lock.user),
               id.empty() ? "-" : printable(take_until(id, " ")), lock.comment.empty() ? "-" : printable(lock.comment));
  }
}

void print_details(const Survey& survey, const HostView& host, const BhostsStyle& style) {
  print_load(host);
  print_thresholds(host);
  const bool known = host.state.mode != HostState::Mode::away || host.state.power_state != PowerState::on;
  fmt::print("\n\n POWER STATUS: {}\n", known ? to_text(host.state.power_state) : "-");
  fmt::print(" Current Power: {:.2f} W\n Energy Consumed: {:.0f} Joule ({:.4f} kWh)\n", host.power.value,
             host.energy.value, host.energy.value / joules_in_a_kwh);
  print_admin_actions(survey, host);
  print_pe_networks(survey, host);
  const auto has_it = [&](const auto& entry) { return entry.second.is_on(host.id, survey.state.now); };
  if (std::ranges::any_of(survey.result.site.attributes, has_it)) {
    fmt::print("\n ATTRIBUTES:\n");
    print_attributes(survey, std::array{&host}, true);
  }
  if (!style.affinity) return;
  fmt::print("\n\n CONFIGURED AFFINITY CPU LIST: all\n\n");
  print_topology(host, false);
}

}  // namespace

// The wide header stands three columns to the right of its rows, as LSF's does.
void print_host_rows(const Survey& survey, std::span<const HostRow> rows, const BhostsStyle& style) {
  if (style.header) {
    fmt::print("HOST_NAME          STATUS       {}JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV{}{}\n",
               style.wide ? "   " : "", style.wide ? " " : "",
               style.connector ? "  RC_STATUS      PROV_STATUS    UPDATED_AT              INSTANCE_ID" : "");
  }
  for (const HostRow& row : rows) {
    const std::string name = style.cluster_name ? fmt::format("{}@{}", row.name, cluster_name) : row.name;
    const std::string per_user = row.slots_per_user();
    std::string line = style.wide || style.cluster_name ? fmt::format("{:<18}", name) : fmt::format("{:<18.18}", name);
    line += fmt::format(" {:<{}} {}{}", row.status(style.wide), 16 - std::min<std::size_t>(per_user.size(), 15),
                        per_user, counts_of(row, style));
    if (style.connector && row.first().lease == nullptr) line += "          -           -              -";
    if (style.connector && row.first().lease != nullptr) {
      const auto cells = connector_cells(survey, row.first().lease);
      line += fmt::format("  {:<14} {:<14} {:<23} {}", cells[0], cells[1], cells[2], cells[3]);
    }
    fmt::print("{}\n", line);
  }
}

void print_hosts_at_length(const Survey& survey, std::span<const HostRow> rows, const BhostsStyle& style) {
  for (const HostRow& row : rows) {
    const HostView& host = row.first();
    const auto cells = connector_cells(survey, host.lease);
    const std::string& window = host.pool->rules.dispatch_window.text();
    fmt::print("HOST  {}{}\n", row.name, style.cluster_name ? "@" + std::string(cluster_name) : "");
    fmt::print("STATUS           CPUF  JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV {}DISPATCH_WINDOW\n",
               style.connector ? "RC_STATUS      PROV_STATUS    UPDATED_AT             INSTANCE_ID              " : "");
    fmt::print(
        "{:<14} {:>6.2f} {:>5}{} {}{}\n", row.status(true), host.pool->speed, row.slots_per_user(),
        counts_of(row, style),
        style.connector ? fmt::format("{:<14} {:<14} {:<22} {:<19} ", cells[0], cells[1], cells[2], cells[3]) : "",
        window.empty() ? "     -" : window);
    if (!row.condensed) print_details(survey, host, style);
    fmt::print("\n");
  }
}

}  // namespace joulesim::cli
