// Settings from JSON, so that their values are checked as those of a scenario are.
#pragma once

#include <string>

#include "models/text/setting.hpp"

namespace joulesim {

// It must be an object. A member that is null is left out. `name` is the file, for messages.
Setting parse_json(const std::string& text, const std::string& name);

}  // namespace joulesim
