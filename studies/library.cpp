#include "studies/library.hpp"

#include <mutex>

#include "models/text/strings.hpp"
#include "results/file_kinds.hpp"
#include "results/results_file.hpp"
#include "studies/plugins/plugins.hpp"
#include "studies/plugins/shared_object.hpp"
#include "studies/run.hpp"

namespace joulesim {
namespace {

std::mutex one_at_a_time;  // SimGrid has one engine, and HDF5 may have no locks.

}  // namespace

Result run(const std::string& input, const std::vector<std::string>& overrides) {
  const std::scoped_lock turn(one_at_a_time);
  const PythonTurn python;
  expire_python_plugins();
  return run_scenario(load_scenario({input}, overrides), {}).result;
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
