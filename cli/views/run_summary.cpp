#include "cli/views/run_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "cli/views/terminal.hpp"
#include "models/notes.hpp"
#include "models/text/format.hpp"
#include "results/ownership.hpp"
#include "results/record_figures.hpp"
#include "results/site_figures.hpp"

namespace joulesim::cli {
namespace {

std::string share_of_own(double share) { return std::isnan(share) ? "none of the site's own" : format_percent(share); }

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
  const Duration mean = from_seconds(waits.mean);
  const Duration recorded = std::isnan(waits.recorded_mean) ? mean : from_seconds(waits.recorded_mean);
  // One unit makes the two easy to compare, unless they are far apart.
  const auto shown = [](Duration own, Duration other) { return format_duration(own, own * 100 < other ? own : other); };
  print_row("Wait", fmt::format("mean {} (recorded: {}), 95% within {}, longest {}", shown(mean, recorded),
                                std::isnan(waits.recorded_mean) ? "none" : shown(recorded, mean),
                                format_seconds(waits.p95), format_seconds(waits.max)));
  print_row("Slowdown", format_amount(summary.bounded_slowdown_mean) + " (mean bounded slowdown; 1 is no waiting)");
}

void print_energy(const Result& result) {
  const EnergySplit& energy = result.records.energy;
  std::string parts = fmt::format("jobs {}, idle {}", format_energy(energy.jobs), format_energy(energy.idle));
  if (energy.sleep > Joules{}) parts += ", asleep " + format_energy(energy.sleep);
  if (energy.transition > Joules{}) parts += ", switching " + format_energy(energy.transition);
  print_row("Energy", fmt::format("{} ({})", format_energy(energy.total()), parts));
  if (result.notes.watts_assumed) print_row("", about_assumed_watts);
  if (result.summary.makespan == Duration{}) return;
  print_row("Power",
            fmt::format("mean {}, peak {}",
                        format_power(Watts{std::max(0.0, (energy.total() - result.summary.cloud_energy).value) /
                                           to_seconds(result.summary.makespan)}),
                        format_power(result.records.peak_power)));
}

void print_skipped(const Result& result) {
  std::vector<std::string> parts;
  parts.reserve(result.skipped.size());
  for (const auto& [reason, count] : result.skipped) parts.push_back(fmt::format("{} {}", format_count(count), reason));
  if (parts.empty()) return;
  const std::string damage = result.damaged > 0 ? fmt::format(" ({} damaged)", format_count(result.damaged)) : "";
  print_row("Skipped", fmt::format("{}{}", fmt::join(parts, ", "), damage));
}

void print_frequency_and_tags(const RunOutcome& outcome) {
  const Result& result = outcome.result;
  const double ghz = result.summary.ghz_mean;
  const auto at_default = [&](const Pool& pool) { return std::abs(to_ghz(pool.default_frequency) - ghz) < 1e-9; };
  if (!std::isnan(ghz) && !std::ranges::all_of(result.cluster.pools(), at_default))
    print_row("Frequency", fmt::format("mean {:.2f} GHz", ghz));
  if (!result.tags) return;
  const auto created = static_cast<std::int64_t>(result.tags->tags.size() - result.tags->given_count);
  print_row(
      "Tags",
      fmt::format("{} of core time had a usable one; {} given, {} created{}", format_percent(result.tags->coverage),
                  format_count(static_cast<std::int64_t>(result.tags->given_count)), format_count(created),
                  outcome.save_tags_to ? "; new ones are saved to " + outcome.save_tags_to->path() : ""));
}

void print_cap(const CapRecords& cap) {
  std::string text =
      cap.time_above == Duration{}
          ? "never exceeded"
          : fmt::format("exceeded for {}, by {}", format_duration(cap.time_above), format_energy(cap.energy_above));
  if (cap.throttles) text += "; " + format_count(cap.jobs_throttled, "job") + " throttled";
  const bool constant = !cap.schedule.is_weekly() && cap.schedule.at(Time::min()).until == never;
  print_row("Cap", fmt::format("{}{}: {}", constant ? "" : "down to ", format_power(cap.schedule.lowest()), text));
}

std::string format_money(double amount, const std::string& currency) {
  return (std::abs(amount) >= 1000 ? format_amount(amount) : fmt::format("{:.2f}", amount)) +
         (currency.empty() ? "" : " " + currency);
}

void print_totals(const Result& result) {
  const auto print = [&](std::string_view label, const std::optional<Total>& total, const auto& format) {
    if (!total) return;
    print_row(label, fmt::format("{}{}; owning the hosts is {} of that, from {} at purchase", format(total->all),
                                 total->for_a_year ? fmt::format(", or {} a year", format(*total->for_a_year)) : "",
                                 format(total->of_hosts), format(total->at_purchase)));
  };
  print("Total cost", total_cost(result),
        [&](double amount) { return format_money(amount, result.bill ? result.bill->grid.currency : ""); });
  print("Total carbon", total_carbon(result), [](double kg) { return format_amount(kg) + " kg"; });
}

void print_feedback(double delay_seconds, const Summary& summary) {
  print_row("Feedback", fmt::format("jobs are submitted a mean of {} {} than recorded",
                                    format_seconds(std::abs(delay_seconds) / static_cast<double>(summary.jobs)),
                                    delay_seconds < 0 ? "earlier" : "later"));
}

void print_against_record(const Result& result) {
  const RecordFigures figures = record_figures(result);
  if (result.follows_record) {
    print_row("Starts", figures.jobs_late == 0
                            ? "none later than recorded"
                            : fmt::format("{} did not fit at the recorded start, and started late by a mean of {}",
                                          format_count(figures.jobs_late, "job"), format_seconds(figures.late_mean())));
  }
  if (figures.jobs_measured == 0) return;
  print_row("Measured", fmt::format("{} in the record of {}, against {} here", format_energy(figures.measured),
                                    format_count(figures.jobs_measured, "job"), format_energy(figures.simulated)));
}

void print_bill(const Bill& bill) {
  const Bill::Month all = bill.total();
  const auto money = [&](double amount) { return format_money(amount, bill.grid.currency); };
  if (bill.grid.pue != 1)
    print_row("Facility", fmt::format("{} at a PUE of {}", format_energy(all.energy), bill.grid.pue));
  if (bill.has_cost()) {
    const std::string parts =
        fmt::format(" (energy {}, demand charge {})", money(all.use.cost), money(all.demand_cost));
    print_row("Cost", money(all.use.cost + all.demand_cost) + (all.demand_cost > 0 ? parts : ""));
  }
  if (bill.has_carbon()) print_row("Carbon", format_amount(all.use.carbon_kg) + " kg CO2e");
}

void print_holds(const HoldRecords& holds) {
  const std::string mean =
      holds.jobs > 0 ? ", for a mean of " + format_seconds(holds.seconds / static_cast<double>(holds.jobs)) : "";
  print_row("Held", format_count(holds.jobs, "job") + " for better hours" + mean);
}

void print_gpus(const Result& result) {
  const GpuRecords& gpus = result.records.gpus;
  print_row("GPUs",
            fmt::format("{}: {} held, {} busy ({} GPU hours), {} of the energy", format_count(result.cluster.gpus()),
                        share_of_own(gpu_allocation(result)), share_of_own(gpu_utilization(result)),
                        format_amount(gpus.busy_seconds / 3600), format_energy(gpus.energy)));
}

void print_contention(const Result& result, const ContentionRecords& jobs) {
  const TimeLost lost = time_lost(jobs);
  if (lost.total() == 0) return print_row("Contention", "no time lost");
  double running = 0;
  for (const JobRecord& job : result.records.jobs) running += to_seconds(job.busy);
  std::vector<std::string> causes;
  for (const auto& [name, seconds] :
       {std::pair{"memory", lost.memory}, {"GPUs", lost.gpu}, {"network", lost.network}}) {
    if (seconds > 0) causes.push_back(fmt::format("{} {}", name, format_percent(seconds / running)));
  }
  print_row("Contention", fmt::format("{} hours lost, of jobs' run time: {}", format_amount(lost.total() / 3600),
                                      fmt::join(causes, ", ")));
}

void print_site(const Result& result) {
  const UpsetRecords& upsets = result.records.upsets;
  const SiteFigures figures = site_figures(result);
  if (upsets.power_cycles > 0 || figures.jobs_delayed > 0) {
    const std::string failed =
        upsets.resumes_failed > 0 ? fmt::format(" ({} with a restart)", format_count(upsets.resumes_failed)) : "";
    const double mean =
        figures.boot_wait_seconds / static_cast<double>(std::max<std::int64_t>(figures.jobs_delayed, 1));
    print_row("Waking", fmt::format("{}{}; {} waited for hosts, for a mean of {}",
                                    format_count(upsets.power_cycles, "power cycle"), failed,
                                    format_count(figures.jobs_delayed, "job"), format_seconds(mean)));
  }
  if (may_waste(result)) {
    print_row("Upsets",
              fmt::format("{}, {}, {}, {} lost; {} wasted", format_count(figures.failures, "random failure"),
                          format_count(result.site.preemptions, "preemption"), format_count(upsets.requeues, "requeue"),
                          format_count(upsets.jobs_lost, "job"), format_energy(figures.wasted)));
  }
  if (has_cloud(result)) {
    print_row(
        "Cloud",
        fmt::format(
            "{} ({} reclaimed), {} host hours billed at {:.2f}; {} of the energy, which is not on the site's meter",
            format_count(figures.leases, "lease"), format_count(figures.reclaims),
            format_amount(figures.billed_seconds / 3600), figures.cloud_cost,
            format_energy(result.summary.cloud_energy)));
  }
}

}  // namespace

std::string describe_policies(const PolicyChoices& policies) {
  std::vector<std::string> parts;
  for (const DecisionInfo& decision : decisions()) {
    const PolicyChoice& choice = policies[decision.decision];
    std::vector<std::string> given;
    for (const Setting& parameter : choice.parameters.members()) {
      if (parameter.key() == "policy" || parameter.origin().where.empty()) continue;
      const bool is_short =
          !parameter.is<Setting::List>() && !parameter.is<Setting::Table>() && !parameter.as_text().starts_with('/');
      given.push_back(is_short ? parameter.key() + " " + parameter.as_text() : parameter.key());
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
  print_skipped(result);
  print_row(
      "Utilization",
      fmt::format(
          "{} ({} core hours{})", share_of_own(summary.utilization),
          format_amount(std::max(0.0, summary.core_seconds - summary.cloud_core_seconds) / 3600),
          has_cloud(result) ? ", and " + format_amount(summary.cloud_core_seconds / 3600) + " in the cloud" : ""));
  if (result.cluster.gpus() > 0) print_gpus(result);
  if (result.contention) print_contention(result, *result.contention);
  print_waits(summary);
  if (result.submit_delay_seconds) print_feedback(*result.submit_delay_seconds, summary);
  if (result.usage.contested) {
    print_row("Fairness", fmt::format("{:.3f} (Jain's index of share received against {}; 1 is fair)",
                                      result.usage.jain_index, result.usage.has_targets ? "target" : "equal shares"));
  }
  if (result.holds) print_holds(*result.holds);
  print_site(result);
  print_frequency_and_tags(outcome);
  print_energy(result);
  print_against_record(result);
  if (result.cap) print_cap(*result.cap);
  if (result.bill) print_bill(*result.bill);
  print_totals(result);
  if (outcome.audit) print_row("Audit", describe_audit(*outcome.audit));
  print_row("Results", results_path);
  print_list("Take care", result.notes.caveats);
  print_list("Assumed", result.notes.assumptions);
}

}  // namespace joulesim::cli
