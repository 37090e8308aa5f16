#include "workloads/io/bounds.hpp"

#include <algorithm>

#include "text/error.hpp"

namespace joulesim {

void require_short_record(const Lines& lines, std::size_t size, std::int64_t first_line) {
  if (size <= longest_line) return;
  throw InputError(lines.name() + ":" + std::to_string(first_line),
                   "the record that starts here goes on for over 16 MB", "Close its quotes, or remove it.");
}

void require_small_xml(std::string_view text, const std::string& name) {
  if (std::ranges::count(text, '<') + std::ranges::count(text, '=') <= 5'000'000) return;
  throw InputError(name, "has over 5,000,000 tags and attributes", "Check that it is the right file.");
}

void DocumentSize::add_line(std::size_t size) {
  size_ += size + 1;
  if (size_ <= std::size_t{128} << 20 && lines_.number() <= 2'000'000) return;
  throw InputError(lines_.name() + ":" + std::to_string(lines_.number()),
                   "the file goes on beyond 128 MB or 2,000,000 lines",
                   "Only a trace may be larger. Check that it is the right file.");
}

}  // namespace joulesim
