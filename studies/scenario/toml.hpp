// Settings from and to TOML.
#pragma once

#include <string>
#include <string_view>

#include "models/text/setting.hpp"

namespace joulesim {

// Keys keep their order. `name` is the file, for messages.
Setting parse_toml(std::string_view text, const std::string& name);

// Applies "KEY=VALUE". The value is TOML, or else a string that needs no quotes.
void apply_override(Setting& scenario, std::string_view assignment);

std::string to_toml(const Setting& scenario);
// On one line.
std::string to_inline_toml(const Setting& value);

}  // namespace joulesim
