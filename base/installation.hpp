// Locates joulesim's own files at run time, wherever it was built, installed or unpacked.
#pragma once

#include <filesystem>

namespace joulesim {

// The parent of the folder that holds joulesim's shared library. It contains lib/ and share/.
const std::filesystem::path& installation_prefix();
// The executable or launcher that a batch script must call to run this same installation of joulesim.
std::filesystem::path own_program();

}  // namespace joulesim
