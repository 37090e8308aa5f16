// Plug-ins: files whose policies join the registry for the rest of the process. Loading one runs its code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "policies/registry.hpp"

namespace joulesim {

inline constexpr std::string_view plugin_format = "plugin";  // Among a run's inputs.
inline constexpr std::string_view module_format = "module";  // One that a .py plug-in imported from its own folder.

// A shared object or a .py file. One that has not changed is loaded only once. Throws InputError.
void load_plugin(const std::string& path);
// Each .py file is run again when it is next named, so that it begins as in a new process.
void expire_python_plugins();
// Null unless it came from a plug-in.
const InputRecord* plugin_of(const PolicyInfo& policy);
// Its plug-in, if any, and the modules of that.
std::vector<InputRecord> code_of(const PolicyInfo& policy);

// Loads those that the scenario names.
void load_plugins(const Setting& scenario, const std::string& folder);
// Leaves in `plugins`, and adds to `inputs`, just those that the chosen policies came from.
void record_plugins(const PolicyChoices& choices, Setting& scenario, std::vector<InputRecord>& inputs);

// Runs a .py file, and gives the paths of its modules. The Python package sets it.
using PythonLoader = std::function<std::vector<std::string>(const std::string&)>;
void set_python_loader(PythonLoader loader);

}  // namespace joulesim
