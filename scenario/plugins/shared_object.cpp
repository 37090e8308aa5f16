#include "scenario/plugins/shared_object.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <iterator>

#include "base/installation.hpp"
#include "policies/stamp.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr const char* rebuild = "Build it again against this joulesim, as docs/plugins.md shows.";

void (*hold_python)(bool) = nullptr;  // Once it was started.

std::string last_failure() {
  const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe)
  return reason != nullptr ? printable(reason) : "";
}

// The loader would crash on a file that ends early. Linkers put the section headers last.
void require_whole(const std::string& path, std::string_view bytes) {
  if (!bytes.starts_with(ELFMAG))
    throw InputError(path, "is neither a shared object nor a .py file", "Compile C++ first, as docs/plugins.md shows.");
  Elf64_Ehdr header{};
  std::memcpy(&header, bytes.data(), std::min(sizeof header, bytes.size()));
  if (bytes.size() < sizeof header ||
      header.e_shoff + (std::size_t{header.e_shnum} * header.e_shentsize) > bytes.size())
    throw InputError(path, "is cut off", rebuild);
}

void require_stamp(const std::string& path, std::string_view bytes) {
  constexpr std::string_view opening = "joulesim plug-in for ";  // See policies/plugin.hpp.
  constexpr std::string_view own = JOULESIM_STAMP;
  std::size_t at = bytes.find(opening);
  if (at == std::string_view::npos)
    throw InputError(path, "is no plug-in of joulesim", "A plug-in includes policies/plugin.hpp.");
  for (; at != std::string_view::npos; at = bytes.find(opening, at + 1)) {
    std::string_view stamp = bytes.substr(at + opening.size(), 2 * own.size());
    stamp = stamp.substr(0, stamp.find('\0'));
    if (stamp != own)
      throw InputError(path, fmt::format("was built for joulesim {}, and this is {}", printable(stamp), own), rebuild);
  }
}

}  // namespace

void open_shared_object(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  require_whole(path, bytes);
  require_stamp(path, bytes);
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr)
    throw InputError(path, "was loaded earlier in this process, and cannot be loaded anew", "Start another process.");
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
    throw InputError(path, fmt::format("cannot be loaded ({})", last_failure()), rebuild);
}

void start_python(const std::string& plugin) {
  const std::filesystem::path host = installation_prefix() / "lib/joulesim/python_host.so";
  if (std::error_code error; !std::filesystem::exists(host, error)) {
    throw InputError(plugin, "is a Python policy, and this joulesim carries no Python",
                     "Use the .deb or the wheel, or write the policy in C++.");
  }
  // Python's own extension modules look for its symbols among the global ones.
  void* library = dlopen(host.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* start = library != nullptr ? dlsym(library, "joulesim_start_python") : nullptr;
  if (start != nullptr) hold_python = reinterpret_cast<void (*)(bool)>(dlsym(library, "joulesim_hold_python"));
  const std::string failure = start != nullptr
                                  ? reinterpret_cast<const char* (*)(const char*)>(start)(installation_prefix().c_str())
                                  : last_failure();
  if (!failure.empty())
    throw InputError(plugin, fmt::format("needs Python, which does not start ({})", failure),
                     "Install joulesim again.");
}

PythonTurn::PythonTurn() {
  if (hold_python != nullptr) hold_python(true);
}

PythonTurn::~PythonTurn() {
  if (hold_python != nullptr) hold_python(false);
}

}  // namespace joulesim
