// Scenarios, and the other files of TOML and JSON.
#include <algorithm>
#include <filesystem>

#include "scenario/json.hpp"
#include "scenario/toml.hpp"
#include "studies/check/baseline_text.hpp"
#include "studies/experiment.hpp"
#include "studies/generate/model_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "text/error.hpp"

namespace joulesim::fuzz {
namespace {

bool may_name_an_outside_file(const Setting& setting) {
  if (setting.is<Setting::Table>()) return std::ranges::any_of(setting.members(), may_name_an_outside_file);
  if (setting.is<Setting::List>()) return std::ranges::any_of(setting.items(), may_name_an_outside_file);
  const std::string text = setting.as_text();
  return text.starts_with('/') || text.starts_with('~') || text.find("..") != std::string::npos || text == "-";
}

// Large scenarios are valid, but would only slow the fuzzer down.
bool is_small(const Scenario& scenario) {
  double cores = 0;
  for (const Pool& pool : scenario.pools) cores += 1.0 * pool.count * pool.cores;
  return cores <= 50'000 && scenario.workload.what_ifs.repeat * scenario.workload.what_ifs.load <= 100;
}

void check_round_trip(const Setting& settings) {
  const std::string text = to_toml(settings);
  try {
    require(parse_toml(text, "written").members().size() == settings.members().size(), "all keys read back");
  } catch (const InputError& error) {
    require(std::string_view(error.what()).find("bad TOML") == std::string_view::npos, "what is written is TOML");
  }
}

}  // namespace

// Sets up a scenario as far as its first submit. It runs no plug-in, and opens no file outside its own folder.
void scenario(std::string_view input) {
  static const std::filesystem::path trace = path_of_file_with(
      "submit,runtime,cores,user,queue,name,gpus\n0,100,4,ada,short,solver,\n50,10,1,bo,long,x,1\n", "jobs.csv");
  Setting settings = parse_toml(input, "scenario");
  check_round_trip(settings);
  settings.erase("plugins");
  settings.with_default("workload", Setting::Table{}).set("trace", {trace.filename().string(), {}});
  if (may_name_an_outside_file(settings)) throw InputError("it may name a file");
  Scenario checked(std::move(settings), trace.parent_path());
  if (is_small(checked)) const Experiment experiment(std::move(checked), false);
}

void json(std::string_view input) { check_round_trip(parse_json(std::string(input), "json")); }

void trace_model(std::string_view input) {
  TraceModel model;
  read_trace_model(parse_toml(input, "model"), model);
}

void baseline(std::string_view input) { read_baseline_text(path_of_file_with(input), {.replicas = 1, .seed = 1}); }

}  // namespace joulesim::fuzz
