// A file that appears whole or not at all, so that a failed run never harms an earlier result.
#pragma once

#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace joulesim {

class OutputFile {
 public:
  // What it holds, so that a slip such as `run -o accounting*` destroys nothing.
  struct Kind {
    std::string noun;
    std::string option;
    std::function<bool(const std::string&)> may_replace;  // Asked of a file that exists and is not empty.
  };

  static Kind results(std::string option = "-o");
  // It replaces only a file that begins with `opening`, or has one of the extensions.
  static Kind text(std::string noun, std::string option, std::string opening, std::vector<std::string> extensions = {});

  // Throws InputError at once if the file could not be written, or is one of `inputs`.
  OutputFile(std::string path, std::span<const std::string> inputs, Kind kind = results());

  [[nodiscard]] const std::string& path() const { return path_; }

  // `fill` writes to the path that it is given, beside the target, which is then renamed into place.
  // It reports a failure of the file system as std::system_error.
  void write(const std::function<void(const std::string&)>& fill) const;
  void write_stream(const std::function<void(std::FILE*)>& fill) const;
  void write_text(std::string_view text) const;

 private:
  [[noreturn]] void fail_to_write(const std::error_code& error) const;

  Kind kind_;
  std::string path_;    // As the user gave it.
  std::string target_;  // With links followed.
};

}  // namespace joulesim
