#include "cli/views/run_summary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <vector>

#include "cli/views/terminal.hpp"
#include "models/text/format.hpp"

namespace joulesim::cli {
namespace {

std::string format_seconds(double seconds) { return format_duration(from_seconds(seconds)); }

void print_jobs(const Result& result) {
  const Summary& summary = result.summary;
  print_row("Jobs",
            fmt::format("{} from {}: {}", format_count(summary.jobs), format_count(std::ssize(summary.users), "user"),
                        summary.jobs_done == summary.jobs ? "all done" : format_count(summary.jobs_done) + " done"));
  if (summary.jobs_done == summary.jobs) return;
  std::map<std::pair<JobState, Name>, std::int64_t> troubles;
  for (const JobRecord& job : result.records.jobs) {
    if (job.state != JobState::done) ++troubles[{job.state, job.reason}];
  }
  for (const auto& [trouble, count] : troubles) {
    print_row("", fmt::format("{} {}: {}", format_count(count), to_text(trouble.first),
                              result.records.reasons[trouble.second]));
  }
}

void print_waits(const Summary& summary) {
  const Waits& waits = summary.waits;
  if (std::isnan(waits.mean)) {
    print_row("Wait", "no job started");
    return;
  }
  const std::string recorded = std::isnan(waits.recorded_mean) ? "none" : format_seconds(waits.recorded_mean);
  print_row("Wait", fmt::format("mean {} (recorded: {}), 95% within {}, longest {}", format_seconds(waits.mean),
                                recorded, format_seconds(waits.p95), format_seconds(waits.max)));
  print_row("Slowdown", format_amount(summary.bounded_slowdown_mean) + " (mean bounded slowdown; 1 is no waiting)");
}

void print_energy(const Result& result) {
  const EnergySplit& energy = result.records.energy;
  std::string parts = fmt::format("jobs {}, idle {}", format_energy(energy.jobs), format_energy(energy.idle));
  if (energy.sleep > Joules{}) parts += ", asleep " + format_energy(energy.sleep);
  if (energy.transition > Joules{}) parts += ", switching " + format_energy(energy.transition);
  print_row("Energy", fmt::format("{} ({})", format_energy(energy.total()), parts));
  if (result.notes.watts_assumed) print_row("", "The watts are assumed, so kWh may be off severalfold.");
  if (result.summary.makespan == Duration{}) return;
  print_row("Power", fmt::format("mean {}, peak {}",
                                 format_power(Watts{energy.total().value / to_seconds(result.summary.makespan)}),
                                 format_power(result.records.peak_power)));
}

void print_list(std::string_view title, const std::vector<std::string>& items) {
  if (!items.empty()) fmt::print("\n{}\n  - {}\n", title, fmt::join(items, "\n  - "));
}

}  // namespace

std::string describe_policies(const PolicyChoices& policies) {
  std::vector<std::string> parts;
  for (const DecisionInfo& decision : decisions()) {
    const PolicyChoice& choice = policies[decision.decision];
    std::vector<std::string> given;
    for (const Setting& parameter : choice.parameters.members()) {
      if (parameter.key() == "policy" || parameter.origin().where.empty()) continue;
      given.push_back(parameter.key() + " " + parameter.as_text());
    }
    parts.push_back(fmt::format("{} {}", decision.name, choice.policy->name));
    if (!given.empty()) parts.back() += fmt::format(" ({})", fmt::join(given, ", "));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string describe_audit(const Audit& audit) {
  if (!audit.simgrid) return "not made: " + audit.obstacle + ", which is beyond the model of SimGrid's host_energy";
  return fmt::format("{}: joulesim {:.12g} J, SimGrid's host_energy {:.12g} J (relative difference {:.1e})",
                     audit.failed() ? "FAILED" : "passed", audit.ledger.value, audit.simgrid->value,
                     audit.relative_difference().value_or(0));
}

void print_run_summary(const RunOutcome& outcome, const std::string& policies, const std::string& results_path) {
  const Result& result = outcome.result;
  const Summary& summary = result.summary;
  print_row("Cluster",
            format_count(result.cluster.hosts().size(), "host") + ", " + format_count(result.cluster.cores(), "core"));
  print_row("Policies", policies);
  print_row("Period", format_period(result.records.first_submit, result.records.last_end, result.zone));
  print_jobs(result);
  print_row("Utilization", fmt::format("{} ({} core hours)", format_percent(summary.utilization),
                                       format_amount(summary.core_seconds / 3600)));
  print_waits(summary);
  print_energy(result);
  if (outcome.audit) print_row("Audit", describe_audit(*outcome.audit));
  print_row("Results", results_path);
  print_list("Take care", result.notes.caveats);
  print_list("Assumed", result.notes.assumptions);
}

}  // namespace joulesim::cli
