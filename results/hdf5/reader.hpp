// Reads the tables that Writer wrote, a column at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/hdf5/handle.hpp"

namespace joulesim::hdf5 {

// Failures are std::system_error.
class Reader {
 public:
  explicit Reader(const std::string& path);

  [[nodiscard]] std::int64_t attribute(const char* name) const;
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] std::vector<std::int64_t> integers(const char* table, const char* column) const;
  [[nodiscard]] std::vector<double> reals(const char* table, const char* column) const;
  [[nodiscard]] std::vector<std::string> texts(const char* table, const char* column) const;

 private:
  Handle file_;
};

}  // namespace joulesim::hdf5
