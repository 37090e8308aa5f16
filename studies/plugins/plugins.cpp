#include "studies/plugins/plugins.hpp"

#include <filesystem>
#include <map>

#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "policies/outside/admission.hpp"
#include "studies/plugins/shared_object.hpp"
#include "studies/scenario/site_files.hpp"
#include "workloads/io/lines.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;

struct Plugin {
  InputRecord file;
  std::string origin;  // Its path when it was first loaded.
  std::vector<PolicyInfo> declared;
};

struct Loaded {
  std::map<std::string, Plugin> by_hash;
  std::map<const PolicyInfo*, const Plugin*> of_policy;
  std::function<void(const std::string&)> python_loader;
};

Loaded& loaded() {
  static Loaded all;
  return all;
}

void run_python(const std::string& path) {
  if (!loaded().python_loader) start_python(path);
  loaded().python_loader(path);
}

const Plugin& open(const InputRecord& file) {
  if (const auto known = loaded().by_hash.find(file.hash); known != loaded().by_hash.end()) {
    known->second.file = file;
    return known->second;
  }
  const auto load = to_lower(file.path).ends_with(".py") ? run_python : open_shared_object;
  std::vector<PolicyInfo> declared = collect_policies([&] { load(file.path); });
  if (declared.empty()) throw InputError(file.path, "declares no policy", "docs/plugins.md shows how.");
  return loaded().by_hash[file.hash] = {file, file.path, std::move(declared)};
}

}  // namespace

void load_plugin(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError(path, fs::exists(path, error) ? "is no plug-in" : "no such plug-in",
                     "Give the path of a .so or .py file.");
  }
  const Plugin& plugin = open(describe_file(fs::canonical(path), plugin_format));
  const auto is_in_force = [&](const PolicyInfo& declared) {
    const PolicyInfo* known = find_policy(declared.decision, declared.name);
    return known != nullptr && plugin_of(*known) == &plugin.file;
  };
  if (std::ranges::all_of(plugin.declared, is_in_force)) return;
  admit_policies(plugin.declared, plugin.origin);
  for (const PolicyInfo& policy : plugin.declared)
    loaded().of_policy[find_policy(policy.decision, policy.name)] = &plugin;
}

const InputRecord* plugin_of(const PolicyInfo& policy) {
  const auto found = loaded().of_policy.find(&policy);
  return found != loaded().of_policy.end() ? &found->second->file : nullptr;
}

void load_plugins(const Setting& scenario, const std::string& folder) {
  const Setting* plugins = scenario.find("plugins");
  if (plugins == nullptr) return;
  for (const Setting& item : plugins->items()) {
    Setting one;
    one.set("plugins", item);
    const std::string path = resolve_path(one, "plugins", folder);
    if (std::error_code error; !fs::exists(path, error)) {
      item.fail("names " + printable(fs::path(path).lexically_normal().string()) + ", which does not exist",
                "Build it, or check the path, which is relative to the scenario.");
    }
    load_plugin(path);
  }
}

void record_plugins(const PolicyChoices& choices, Setting& scenario, std::vector<InputRecord>& inputs) {
  scenario.erase("plugins");
  for (const DecisionInfo& decision : decisions()) {
    const InputRecord* file = plugin_of(*choices[decision.decision].policy);
    if (file == nullptr || std::ranges::count(inputs, file->path, &InputRecord::path) > 0) continue;
    inputs.push_back(*file);
    scenario.with_default("plugins", Setting::List{}).append({file->path, {}});
  }
}

void set_python_loader(std::function<void(const std::string&)> loader) { loaded().python_loader = std::move(loader); }

}  // namespace joulesim
