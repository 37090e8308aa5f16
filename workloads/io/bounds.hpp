// Bounds on what is held in memory of a text file. Each throws InputError. docs/limits.md states them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/io/lines.hpp"

namespace joulesim {

inline constexpr std::size_t longest_line = std::size_t{16} << 20;

// For a record that goes on over several lines from `first_line`: it may be no longer than one line.
void require_short_record(const Lines& lines, std::size_t size, std::int64_t first_line);
// Its parsed form takes many times the memory of its text.
void require_small_xml(std::string_view text, const std::string& name);

// Of a file that is kept whole.
class DocumentSize {
 public:
  explicit DocumentSize(const Lines& lines) : lines_(lines) {}

  // Without its ending.
  void add_line(std::size_t size);

 private:
  const Lines& lines_;
  std::size_t size_ = 0;
};

}  // namespace joulesim
