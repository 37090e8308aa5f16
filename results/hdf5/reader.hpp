// Reads the tables that Writer wrote.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "results/hdf5/frame.hpp"
#include "results/hdf5/handle.hpp"

namespace joulesim::hdf5 {

// Every method throws std::system_error on failure.
class Reader {
 public:
  explicit Reader(const std::string& path);
  static Reader of_image(std::string bytes);

  [[nodiscard]] bool has(const char* name) const;
  // Returns the names of all tables, sorted.
  [[nodiscard]] std::vector<std::string> tables() const;
  [[nodiscard]] std::size_t rows(const char* table) const;
  // Reads up to `most` rows from row `first` on. Columns that the table lacks are skipped; an empty list reads all.
  [[nodiscard]] Frame frame(const char* table, std::initializer_list<std::string_view> columns = {},
                            std::size_t first = 0, std::size_t most = SIZE_MAX) const;

  [[nodiscard]] bool has_attribute(const char* name) const;
  [[nodiscard]] std::string text_attribute(const char* name) const;
  [[nodiscard]] std::int64_t attribute(const char* name) const;
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] std::vector<std::int64_t> integers(const char* table, const char* column) const;
  [[nodiscard]] std::vector<double> reals(const char* table, const char* column) const;
  [[nodiscard]] std::vector<std::string> texts(const char* table, const char* column) const;

 private:
  explicit Reader(Handle file) : file_(std::move(file)) {}

  Handle file_;
};

}  // namespace joulesim::hdf5
