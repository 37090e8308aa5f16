// Limits on TOML and JSON (see docs/limits.md). Parsed trees are walked recursively, and are far larger than the text.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "text/error.hpp"

namespace joulesim {

// Counts the parts of one document. Each function throws InputError once a limit is passed.
class DocumentLimits {
 public:
  // `where` gives the file and the line that is being read.
  explicit DocumentLimits(std::function<std::string()> where) : where_(std::move(where)) {}

  void add_value(std::size_t depth) {
    if (depth > 256) fail("is nested too deeply, by over 256 levels", "Check its brackets and dots.");
    if (++values_ > 2'000'000) fail("has over 2,000,000 values", "Check that it is the right file.");
  }
  // Counts the length of one value's key path, since every Setting stores a copy of its path.
  void add_path(std::size_t bytes) {
    path_bytes_ += bytes;
    if (path_bytes_ > std::size_t{256} << 20)
      fail("has over 256 MB of keys, counted for each value under them", "Give shorter ones.");
  }
  void require_few(std::size_t count, const char* things) const {
    if (count > 100'000) fail(std::string("has over 100,000 ") + things, "Give fewer.");
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const char* remedy) const {
    throw InputError(where_(), cause, remedy);
  }

  std::function<std::string()> where_;
  std::size_t values_ = 0;
  std::size_t path_bytes_ = 0;
};

}  // namespace joulesim
