// Parses the command line, runs the command, and turns whatever goes wrong into one message and an exit status.
#pragma once

#include <span>

#include "cli/command.hpp"

namespace joulesim::cli {

Exit run_program(std::span<char*> argv);

}  // namespace joulesim::cli
