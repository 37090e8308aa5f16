// Plug-ins: files whose policies join the registry for the rest of the process. Loading one runs its code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "policies/registry.hpp"

namespace joulesim {

inline constexpr std::string_view plugin_format = "plugin";  // Among a run's inputs.

// A shared object or a .py file. The same bytes are loaded only once. Throws InputError.
void load_plugin(const std::string& path);
// Null unless it came from a plug-in.
const InputRecord* plugin_of(const PolicyInfo& policy);

// Loads those that the scenario names.
void load_plugins(const Setting& scenario, const std::string& folder);
// Leaves in `plugins`, and adds to `inputs`, just those that the chosen policies came from.
void record_plugins(const PolicyChoices& choices, Setting& scenario, std::vector<InputRecord>& inputs);

// For the Python package, which runs a .py file.
void set_python_loader(std::function<void(const std::string&)> loader);

}  // namespace joulesim
