// Host listings, configurations, tag listings and tables of figures.
#include <fmt/format.h>

#include "scenario/toml.hpp"
#include "studies/calibrate/measurements.hpp"
#include "studies/init/pools.hpp"
#include "studies/init/text.hpp"
#include "tests/fuzz/targets.hpp"
#include "text/error.hpp"
#include "workloads/hosts/hwloc_xml.hpp"
#include "workloads/lsf/bentags_listing.hpp"
#include "workloads/table/named_csv.hpp"

namespace joulesim::fuzz {
namespace {

const Trace& one_job_trace() {
  static const Trace trace = [] {
    const TraceSource source{path_of_file_with("submit,runtime,cores\n0,1,1\n", "jobs.csv")};
    Notes notes;
    return read_traces({&source, 1}, {}, notes);
  }();
  return trace;
}

}  // namespace

// As `init` does, up to the text of the scenario.
void site_file(std::string_view input) {
  if (input.find("<topology") != std::string_view::npos) throw InputError("it has a target of its own");
  Draft draft;
  read_site_file(path_of_file_with("NodeName=n[1-4] CPUs=8\n", "slurm.conf"), true, draft);
  read_site_file(path_of_file_with(input), true, draft);
  for (const auto& step : draft.before_pools) step();
  add_pools(one_job_trace(), draft);
  for (const auto& step : draft.after_pools) step();
  parse_toml(fmt::to_string(fmt::join(lines_of(draft), "\n")), "the scenario");
}

void hwloc(std::string_view input) {
  const HostLayout layout = read_hwloc_xml(path_of_file_with(input)).layout;
  require(!layout.cores.empty() && !layout.node_memory.empty(), "a host has cores and memory");
}

void bentags(std::string_view input) {
  Notes notes;
  require(!lsf::read_bentags_listing(path_of_file_with(input), notes).empty(), "a listing has tags");
}

// Measured runs, or else a series of prices.
void csv(std::string_view input) {
  const std::string path = path_of_file_with(input);
  const NamedCsv table(path);
  Notes notes;
  if (!table.find({"time"})) return void(read_measurements(path, notes));
  static const TimeZone zone = TimeZone::named("Europe/Berlin").value();
  require(table.times(0, zone, Time{}).size() == table.rows(), "each row has a time");
  for (std::size_t row = 0; row < table.rows(); ++row)
    require(table.number(row, table.header().size() - 1, -1e9, 1e9) <= 1e9, "a number is in range");
}

}  // namespace joulesim::fuzz
