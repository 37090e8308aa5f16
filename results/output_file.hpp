// The guard through which every command writes. A file appears whole or not at all, and it replaces only a file of its
// own kind, so that neither a failed run nor a slip such as `run -o accounting*` destroys anything.
#pragma once

#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace joulesim {

// Where the user wants a file.
struct Destination {
  std::string path;
  bool force = false;  // Whether it may replace a file of another kind. It never replaces an input.
  // The user's own words for the two, which error messages repeat.
  std::string option = "-o";
  std::string force_option = "--force";
};

// What a command writes.
struct FileKind {
  std::string noun;  // Completes "exists, and is no ...".
  // The extensions that suit it, the usual one first. A name with that of another well-known format is refused.
  // If there are none, any name will do.
  std::vector<std::string> extensions;
  // Tells by content whether an existing file is of this kind.
  std::function<bool(const std::string& path)> recognizes;
  // For a kind that shows only in what was written, as a CSV's header does. It is asked before the file is replaced.
  std::function<bool(const std::string& existing, const std::string& written)> matches;
};

// At most `size` bytes from the start of a file, for telling its kind.
std::string opening_of(const std::string& path, std::size_t size);
// The first line of a file, without its line feed.
std::string first_line_of(const std::string& path);

class OutputFile {
 public:
  // Throws InputError at once if the file could not be written, is one of `inputs`, or is of another kind.
  OutputFile(Destination destination, FileKind kind, std::span<const std::string> inputs = {});

  [[nodiscard]] const std::string& path() const { return destination_.path; }

  // `fill` writes to the path that it is given, beside the target, which is then renamed into place.
  // It reports a failure of the file system as std::system_error.
  void write(const std::function<void(const std::string&)>& fill) const;
  void write_stream(const std::function<void(std::FILE*)>& fill) const;
  void write_text(std::string_view text) const;

 private:
  [[noreturn]] void fail_to_write(const std::error_code& error) const;
  [[noreturn]] void refuse_other_kind() const;
  void check_extension() const;
  [[nodiscard]] bool would_replace_content() const;

  Destination destination_;
  FileKind kind_;
  std::string target_;  // The path with its links followed.
};

}  // namespace joulesim
