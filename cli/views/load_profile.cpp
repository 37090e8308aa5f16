#include "cli/views/load_profile.hpp"

#include "cli/views/terminal.hpp"
#include "models/text/format.hpp"
#include "models/text/strings.hpp"

namespace joulesim::cli {
namespace {

std::string name_of(std::size_t percent) { return percent == 100 ? "max" : fmt::format("p{}", percent); }

Json as_json(const std::optional<LoadProfile::Quantiles>& quantiles) {
  Json json;
  for (std::size_t at = 0; quantiles && at < quantiles->size(); ++at)
    json[name_of(LoadProfile::percents.at(at))] = quantiles->at(at);
  return json;
}

void print_quantiles(const LoadProfile& load) {
  std::vector<std::vector<std::string>> rows{{""}};
  for (const std::size_t percent : LoadProfile::percents) rows[0].push_back(name_of(percent));
  const auto add = [&](const char* label, const std::optional<LoadProfile::Quantiles>& quantiles, auto format) {
    if (!quantiles) return;
    rows.push_back({label});
    std::ranges::transform(*quantiles, std::back_inserter(rows.back()), format);
  };
  add("Cores", load.cores, format_amount);
  add("Run time", load.runtime_seconds, format_seconds);
  add("Wait", load.wait_seconds, format_seconds);
  add("Limit used", load.limit_used, format_percent);
  std::vector<bool> left(rows[0].size());
  left[0] = true;
  fmt::print("\n");
  print_table(rows, left);
}

}  // namespace

void print_load(const Inspection& found, const TimeZone& zone) {
  const LoadProfile& load = found.load;
  const double span = to_seconds(found.last_end - found.first_submit);
  if (span > 0)
    print_row("Load", fmt::format("a mean of {} busy cores, and a peak of {}", format_amount(found.core_seconds / span),
                                  format_count(load.cores_peak)));
  if (load.jobs_over_limit > 0)
    print_row("Overruns", format_count(load.jobs_over_limit, "job") + " ran beyond the limit");
  if (const auto [all, outside] = found.dependencies; all > 0)
    print_row("Dependencies",
              fmt::format("{}, of which {} on jobs outside the trace", format_count(all), format_count(outside)));
  std::string_view label = "Top users";
  for (const auto& [name, jobs, core_seconds] : load.top_users) {
    print_row(std::exchange(label, ""),
              fmt::format("{}: {} of the work, in {}", printable(name),
                          format_percent(found.core_seconds > 0 ? core_seconds / found.core_seconds : 0),
                          format_count(jobs, "job")));
  }
  print_row("Gaps", load.longest_gaps.empty() ? "none"
                                              : fmt::format("no job ran or waited for {} of the time",
                                                            format_percent(to_seconds(load.empty) / span)));
  for (const auto& [from, length] :
       std::span(load.longest_gaps).first(std::min<std::size_t>(load.longest_gaps.size(), 3)))
    print_row("", fmt::format("{} from {}", format_duration(length), zone.brief(from)));
  print_quantiles(load);
}

Json load_as_json(const Inspection& found) {
  const LoadProfile& load = found.load;
  Json users = Json::array();
  for (const auto& [name, jobs, core_seconds] : load.top_users)
    users.push_back({{"user", to_utf8(name)}, {"jobs", jobs}, {"core_seconds", core_seconds}});
  Json gaps = Json::array();
  for (const auto& [from, length] : load.longest_gaps)
    gaps.push_back({{"time_s", to_seconds(from)}, {"duration_s", to_seconds(length)}});
  return {{"cores", as_json(load.cores)},
          {"runtime_s", as_json(load.runtime_seconds)},
          {"wait_s", as_json(load.wait_seconds)},
          {"limit_used", as_json(load.limit_used)},
          {"jobs_over_limit", load.jobs_over_limit},
          {"cores_peak", load.cores_peak},
          {"dependencies", found.dependencies.all},
          {"dependencies_outside", found.dependencies.outside},
          {"top_users", users},
          {"empty_s", to_seconds(load.empty)},
          {"gaps", gaps}};
}

}  // namespace joulesim::cli
