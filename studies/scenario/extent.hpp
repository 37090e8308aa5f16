// Bounds on TOML and JSON, checked before they are parsed: trees recurse, and take many times the memory of their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joulesim {

enum class Syntax : std::uint8_t { toml, json };

// Throws InputError if the text is nested too deeply or holds too much. What is malformed is left to the parser.
void require_modest_extent(std::string_view text, Syntax syntax, const std::string& name);

}  // namespace joulesim
