// The man page and the completion script, from the same declarations as --help.
#pragma once

#include <span>

#include "cli/command.hpp"

namespace joulesim::cli {

std::string man_page(const std::string& description, std::span<const Usage> commands);
std::string bash_completion(std::span<const Usage> commands);

}  // namespace joulesim::cli
