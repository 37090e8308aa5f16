// Plug-ins: files whose policies join the registry for the rest of the process. Loading one runs its code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "policies/registry.hpp"

namespace joulesim {

inline constexpr std::string_view plugin_format = "plugin";  // The InputRecord::format of a plug-in.
inline constexpr std::string_view module_format = "module";  // That of a module imported from a .py plug-in's folder.

// Loads a shared object or a .py file. An unchanged file is loaded only once. Throws InputError.
void load_plugin(const std::string& path);
// Makes the next load_plugin() of each .py file run it again, so that it starts with fresh state.
void expire_python_plugins();
// The plug-in file that declared the policy, or null for a built-in policy.
const InputRecord* plugin_of(const PolicyInfo& policy);
// The policy's plug-in file followed by the Python modules that it imported. Empty for a built-in policy.
std::vector<InputRecord> code_of(const PolicyInfo& policy);

// True if one of the chosen policies comes from a .py file.
bool uses_python(const PolicyChoices& choices);

// Loads the files listed under the scenario's `plugins` key.
void load_plugins(const Setting& scenario, const std::string& folder);
// Reduces the scenario's `plugins` to those that supply a chosen policy, and adds their files to `inputs`.
void record_plugins(const PolicyChoices& choices, Setting& scenario, std::vector<InputRecord>& inputs);

// Runs a .py file, and returns the paths of the modules that it imported. The Python package installs this hook.
using PythonLoader = std::function<std::vector<std::string>(const std::string&)>;
void set_python_loader(PythonLoader loader);

}  // namespace joulesim
