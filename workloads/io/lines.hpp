// Reads a text file line by line. The file may be compressed, in UTF-8 or UTF-16, and have any line ending.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/records.hpp"
#include "workloads/io/stream.hpp"

namespace joulesim {

class Lines {
 public:
  explicit Lines(const std::string& path);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  // Peeks at the buffered, non-blank lines that are still unread, for format detection. Valid until next().
  [[nodiscard]] std::vector<std::string_view> sample() const;

  // The next line without its ending, valid until the next call. Throws InputError for a line of over 16 MB.
  std::optional<std::string_view> next();
  // The next piece of the text, as UTF-8, for a format whose lines may have any length. Empty at the end.
  std::string next_block();
  // All the lines that are left, as UTF-8.
  std::string rest();
  // The number of the line that next() returned last, counted from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

  // True once next() has given a last line that had no ending.
  [[nodiscard]] bool ended_within_a_line() const { return ended_within_a_line_; }

  // The bytes read so far from the file on disk, before decompression.
  [[nodiscard]] Bytes size_read() const { return file_.size_read(); }
  // The file's path, size and hash. Call it after the last line has been read.
  [[nodiscard]] InputRecord describe(std::string_view format) const;

 private:
  bool refill();

  std::string path_;
  FileStream file_;
  std::vector<std::unique_ptr<Stream>> decoders_;
  Stream* text_ = &file_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char ending_ = '\n';
  bool ended_within_a_line_ = false;
  std::int64_t number_ = 0;
};

// The size and hash of a file of any kind.
InputRecord describe_file(const std::string& path, std::string_view format);

}  // namespace joulesim
