// The lines of a text file as people save it: compressed or not, UTF-8 or UTF-16, with any line ending.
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
  // The coming lines that are in the buffer and not blank, to tell the format by. Valid until next().
  [[nodiscard]] std::vector<std::string_view> sample() const;

  // Without its ending, and valid until the next call. Throws InputError for one of over 16 MB.
  std::optional<std::string_view> next();
  // All the lines that are left, as UTF-8.
  std::string rest();
  // Of the line that next() gave last, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

  // True once next() has given a last line that had no ending.
  [[nodiscard]] bool ended_within_a_line() const { return ended_within_a_line_; }

  // Of the file as it is stored.
  [[nodiscard]] Bytes size_read() const { return file_.size_read(); }
  // After the last line.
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
