#include "sim/simgrid/module.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "base/installation.hpp"

namespace joulesim {

const SimGridModule& simgrid_module() {
  void* library = dlopen((installation_prefix() / "lib/joulesim/simgrid_module.so").c_str(), RTLD_NOW);
  const void* module = library != nullptr ? dlsym(library, "joulesim_simgrid_module") : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (module == nullptr) throw std::runtime_error(std::string("SimGrid cannot be loaded: ") + dlerror());
  return *static_cast<const SimGridModule*>(module);
}

}  // namespace joulesim
