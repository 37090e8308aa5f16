// Limits on how much of a text file is held in memory (see docs/limits.md). Each check throws InputError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/io/lines.hpp"

namespace joulesim {

inline constexpr std::size_t longest_line = std::size_t{16} << 20;

// Checks that a multi-line record, which starts at `first_line` and has `size` bytes so far, fits in `longest_line`.
void require_short_record(const Lines& lines, std::size_t size, std::int64_t first_line);
// Limits the number of tags and attributes, since a parsed XML tree takes many times the memory of its text.
void require_small_xml(std::string_view text, const std::string& name);

// Limits the bytes and lines of a file that is kept in memory as a whole.
class DocumentSize {
 public:
  explicit DocumentSize(const Lines& lines) : lines_(lines) {}

  void add_line(std::size_t size);  // `size` excludes the line ending.

 private:
  const Lines& lines_;
  std::size_t size_ = 0;
};

}  // namespace joulesim
