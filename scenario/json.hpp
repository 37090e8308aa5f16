// Parses JSON into Settings, so that its values can be checked like those of a scenario.
#pragma once

#include <string>

#include "text/setting.hpp"

namespace joulesim {

// `text` must hold a JSON object. Null members are dropped. `name` is the file's name, for messages.
Setting parse_json(const std::string& text, const std::string& name);

}  // namespace joulesim
