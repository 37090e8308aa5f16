// Every command writes its files through OutputFile. A file appears complete or not at all, and replaces only a file of
// the same kind, so that neither a failed run nor a mistake such as `run -o accounting*` destroys anything.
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
  bool force = false;  // Allows replacing a file of another kind, though never an input.
  // The names of the options that set `path` and `force`, for error messages.
  std::string option = "-o";
  std::string force_option = "--force";
};

// A kind of output file, such as a results file or a report.
struct FileKind {
  std::string noun;  // Completes "exists, and is no ...".
  // The suitable extensions, the usual one first. A name with the extension of another well-known format is refused. An
  // empty list allows any name.
  std::vector<std::string> extensions;
  // Tells by content whether an existing file is of this kind.
  std::function<bool(const std::string& path)> recognizes;
  // An alternative to `recognizes` that needs the new content, such as a CSV header. Called before a file is replaced.
  std::function<bool(const std::string& existing, const std::string& written)> matches;
};

// Returns at most `size` bytes from the start of a file, for recognizing its kind.
std::string opening_of(const std::string& path, std::size_t size);
// The first line of a file, without its line feed.
std::string first_line_of(const std::string& path);

class OutputFile {
 public:
  // Throws InputError at once if the file could not be written, is one of `inputs`, or is of another kind.
  OutputFile(Destination destination, FileKind kind, std::span<const std::string> inputs = {});

  [[nodiscard]] const std::string& path() const { return destination_.path; }

  // `fill` gets a temporary path beside the target and writes the content there. That file is then renamed into place.
  // `fill` must report a failure of the file system by throwing std::system_error.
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
