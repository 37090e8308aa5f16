// Where the files that travel with the library are, wherever it was built, installed or unpacked.
#pragma once

#include <filesystem>

namespace joulesim {

// The folder above the library's: it holds lib/ and share/.
const std::filesystem::path& installation_prefix();
// What a job script calls to run this very joulesim.
std::filesystem::path own_program();

}  // namespace joulesim
