#include "base/installation.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace joulesim {

namespace fs = std::filesystem;

const fs::path& installation_prefix() {
  static const fs::path prefix = [] {
    static constexpr int within_the_library = 0;
    Dl_info library{};
    dladdr(&within_the_library, &library);
    return fs::weakly_canonical(library.dli_fname).parent_path().parent_path();
  }();
  return prefix;
}

// Under the tarball's launcher the process is the loader, and under the wheel's it is Python.
fs::path own_program() {
  const char* launcher = std::getenv("JOULESIM_LAUNCHER");  // NOLINT(concurrency-mt-unsafe)
  return launcher != nullptr && *launcher != '\0' ? launcher : fs::read_symlink("/proc/self/exe");
}

}  // namespace joulesim
