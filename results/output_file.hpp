// A file that appears whole or not at all, so that a failed run never harms an earlier result.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace joulesim {

class OutputFile {
 public:
  // Throws InputError at once if the file could not be written, or is one of `inputs`.
  OutputFile(std::string path, std::span<const std::string> inputs);

  [[nodiscard]] const std::string& path() const { return path_; }

  // `fill` writes to the path that it is given, beside the target, which is then renamed into place.
  // It reports a failure of the file system as std::system_error.
  void write(const std::function<void(const std::string&)>& fill) const;

 private:
  std::string path_;    // As the user gave it.
  std::string target_;  // With links followed.
};

}  // namespace joulesim
