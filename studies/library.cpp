#include "studies/library.hpp"

#include <mutex>

#include "results/file_kinds.hpp"
#include "results/metrics/metric_table.hpp"
#include "results/results_file.hpp"
#include "scenario/plugins/plugins.hpp"
#include "scenario/plugins/shared_object.hpp"
#include "studies/run.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

std::mutex
    one_at_a_time;  // Guards the registry of policies, the Python interpreter, and HDF5, which may have no locks.

}  // namespace

Result run(const std::string& input, const std::vector<std::string>& overrides) {
  std::optional<Scenario> scenario;
  {
    const std::scoped_lock turn(one_at_a_time);
    const PythonTurn python;
    expire_python_plugins();
    scenario.emplace(load_scenario({input}, overrides));
    if (uses_python(scenario->policies)) return run_scenario(std::move(*scenario), {}).result;
  }
  return run_scenario(std::move(*scenario), {}).result;
}

double metric(const Result& result, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Metric& any : metrics_of(result)) {
    if (any.name == name) return std::visit([](auto value) { return static_cast<double>(value); }, any.value);
    names.push_back(any.name);
  }
  throw InputError("", "unknown metric " + quote(name), suggest(name, names));
}

void save(const Result& result, const std::string& path, bool force) {
  const std::scoped_lock turn(one_at_a_time);
  std::vector<std::string> inputs(result.inputs.size());
  std::ranges::transform(result.inputs, inputs.begin(), &InputRecord::path);
  write_results(result, OutputFile({path, force, "path", "force = true"}, results_kind(), inputs));
}

}  // namespace joulesim
