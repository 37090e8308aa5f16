#include "scenario/plugins/plugins.hpp"

#include <filesystem>
#include <list>
#include <map>

#include "policies/plugin_checks/admission.hpp"
#include "policies/plugin_checks/crash_context.hpp"
#include "scenario/plugins/shared_object.hpp"
#include "scenario/site_files.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"
#include "workloads/io/lines.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;

struct Plugin {
  InputRecord file;
  std::vector<InputRecord> modules;
  std::string origin;  // The path from which this very code was first loaded.
  std::vector<PolicyInfo> declared;
  bool has_expired = false;
};

struct Loaded {
  std::list<Plugin> plugins;
  std::map<const PolicyInfo*, const Plugin*> of_policy;
  PythonLoader python_loader;
};

Loaded& loaded() {
  static Loaded all;
  return all;
}

bool is_python(const InputRecord& file) { return to_lower(file.path).ends_with(".py"); }

std::vector<InputRecord> run_python(const std::string& path) {
  if (!loaded().python_loader) start_python(path);
  std::vector<InputRecord> modules;
  for (const std::string& module : loaded().python_loader(path))
    modules.push_back(describe_file(module, module_format));
  return modules;
}

bool is_same_code(const Plugin& a, const Plugin& b) {
  return a.file.hash == b.file.hash &&
         std::ranges::equal(a.modules, b.modules, {}, &InputRecord::hash, &InputRecord::hash);
}

// Of its policies, those that no later one has replaced.
std::ptrdiff_t count_in_force(const Plugin& plugin) {
  return std::ranges::count_if(plugin.declared, [&](const PolicyInfo& declared) {
    const PolicyInfo* known = find_policy(declared.decision, declared.name);
    return known != nullptr && plugin_of(*known) == &plugin.file;
  });
}

// The last record of some code stays, since it hands its origin on to the next.
void drop_superseded() {
  std::list<Plugin>& plugins = loaded().plugins;
  for (auto at = plugins.begin(); at != plugins.end();) {
    const auto old = at++;
    const auto repeats_it = [&](const Plugin& later) { return is_same_code(*old, later); };
    if (!old->has_expired || count_in_force(*old) > 0 || std::none_of(at, plugins.end(), repeats_it)) continue;
    std::erase_if(loaded().of_policy, [&](const auto& entry) { return entry.second == &*old; });
    plugins.erase(old);
  }
}

const Plugin& open(const InputRecord& file) {
  for (Plugin& known : loaded().plugins) {
    // A copy of a .py file in another folder may import other modules.
    if (known.has_expired || known.file.hash != file.hash || (is_python(file) && known.file.path != file.path))
      continue;
    known.file = file;
    return known;
  }
  Plugin plugin{.file = file, .origin = file.path};
  plugin.declared = collect_policies([&] {
    const CrashContext crash_context("plug-in " + printable(file.path));
    const CrashContext::Scope scope(crash_context);
    if (!is_python(file)) return open_shared_object(file.path);
    plugin.modules = run_python(file.path);
  });
  if (plugin.declared.empty()) throw InputError(file.path, "declares no policy", "docs/plugins.md shows how.");
  for (const Plugin& known : loaded().plugins) {
    if (is_same_code(known, plugin)) plugin.origin = known.origin;
  }
  return loaded().plugins.emplace_back(std::move(plugin));
}

}  // namespace

void load_plugin(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError(path, fs::exists(path, error) ? "is no plug-in" : "no such plug-in",
                     "Give the path of a .so or .py file.");
  }
  const InputRecord file = describe_file(fs::canonical(path), plugin_format);
  const Plugin& plugin = open(file);
  if (count_in_force(plugin) == std::ssize(plugin.declared)) return;
  admit_policies(plugin.declared, plugin.origin);
  for (const PolicyInfo& policy : plugin.declared)
    loaded().of_policy[find_policy(policy.decision, policy.name)] = &plugin;
}

void expire_python_plugins() {
  for (Plugin& plugin : loaded().plugins) plugin.has_expired = is_python(plugin.file);
  drop_superseded();
}

const InputRecord* plugin_of(const PolicyInfo& policy) {
  const auto found = loaded().of_policy.find(&policy);
  return found != loaded().of_policy.end() ? &found->second->file : nullptr;
}

std::vector<InputRecord> code_of(const PolicyInfo& policy) {
  const auto found = loaded().of_policy.find(&policy);
  if (found == loaded().of_policy.end()) return {};
  std::vector<InputRecord> files = found->second->modules;
  files.insert(files.begin(), found->second->file);
  return files;
}

bool uses_python(const PolicyChoices& choices) {
  return std::ranges::any_of(decisions(), [&](const DecisionInfo& decision) {
    const InputRecord* file = plugin_of(*choices[decision.decision].policy);
    return file != nullptr && is_python(*file);
  });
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
    for (const InputRecord& file : code_of(*choices[decision.decision].policy)) {
      if (std::ranges::count(inputs, file.path, &InputRecord::path) > 0) continue;
      inputs.push_back(file);
      if (file.format == plugin_format) scenario.with_default("plugins", Setting::List{}).append({file.path, {}});
    }
  }
}

void set_python_loader(PythonLoader loader) { loaded().python_loader = std::move(loader); }

}  // namespace joulesim
