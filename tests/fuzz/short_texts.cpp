// Request strings, host lists, dates, durations, sizes, rules and the axes of sweeps.
#include "features/host_features/constraint.hpp"
#include "models/dependency_target.hpp"
#include "models/hosts/resource_request.hpp"
#include "models/hosts/week_windows.hpp"
#include "results/check/rule.hpp"
#include "studies/sweep/axes.hpp"
#include "tests/fuzz/targets.hpp"
#include "text/host_list.hpp"
#include "text/limits.hpp"
#include "text/parse.hpp"
#include "workloads/lsf/requirement.hpp"
#include "workloads/requests/parsers.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/sge/record.hpp"
#include "workloads/slurm/values.hpp"

namespace joulesim::fuzz {
namespace {

bool parses(const auto& parse) {
  try {
    parse();
    return true;
  } catch (const Damage&) {
    return false;
  }
}

}  // namespace

void requests(std::string_view input) {
  lsf::parse_requirement(input, "", mebibyte);
  parse_resource_requests(lsf::shared_resources_in("", input));
  lsf::gpu_option_in(input);
  lsf::eas_option(input);
  sge::parse_category(input, Bytes{1});
  slurm::as_condition(slurm::option_in(input, "--dependency", "-d"), "name");
  require(slurm::gpus_in_gres(input) >= 0 && slurm::gpus_in_tres(input) >= 0, "GPUs are counted");
  if (const auto awaited = parse_dependency(input))
    require(parse_dependency(to_text(*awaited)) == awaited, "a job that is waited for reads back");
  const bool affinity = parses([&] { parse_affinity(input); });
  const bool gpu = parses([&] { parse_gpu(input); });
  const bool binding = parses([&] { parse_binding(input); });
  if (!affinity && !gpu && !binding) throw InputError("it is no request");
}

void host_lists(std::string_view input) {
  constexpr std::int64_t most = 1000;
  const std::int64_t count = count_host_list(input);
  const auto names = expand_host_list(input, most);
  require((names ? std::ssize(*names) : 0) == (count <= most ? count : 0), "a list is as long as it is counted");
  if (!names) throw InputError("it is no list");
  require(expand_host_list(fold_host_list(*names).value(), most) == names, "a folded list reads back");
}

void constraints(std::string_view input) {
  const auto hosts = hosts_meeting(input, 2, [](std::string_view feature) {
    HostMask mask;
    for (const char first : {'a', 'b', 'c'}) mask.push_back(feature.starts_with(first) ? 1 : 0);
    return mask;
  });
  if (!hosts) throw InputError("it is no constraint");
  require(hosts->size() == 3, "each host meets it or does not");
}

void values(std::string_view input) {
  static const TimeZone zone = TimeZone::named("America/New_York").value();
  require(parse_size(input).value_or(Bytes{}) <= largest_size, "a size is in range");
  require(parse_duration(input).value_or(Duration{}) <= longest_duration, "a duration is in range");
  require(parse_bandwidth(input).value_or(Bandwidth{}) >= Bandwidth{}, "a rate is not negative");
  parse_shift(input);
  parse_boolean(input);
  with_decimal_point(input);
  slurm::parse_time_span(input);
  lsf::parse_run_limit(input);
  lsf::parse_frequency(input);
  sge::parse_date_time(input, zone, Time{});
  require(to_utf8(to_utf8(input)) == to_utf8(input), "UTF-8 stays as it is");
  const auto time = TimeZone().or_order(date_order_in(input)).parse(input, Time{});
  if (time >= Time{} && time <= latest_time) require(zone.parse(zone.iso(*time)) == time, "a time reads back");
  if (!time) require(WeekWindows(Setting(std::string(input), {})).at(Time{}, zone).until > Time{}, "a window lasts");
}

void rules(std::string_view input) { parse_rule(Setting(std::string(input), {})); }

void axes(std::string_view input) { require(!parse_axis(input).values.empty(), "an axis has values"); }

}  // namespace joulesim::fuzz
