// A CSV file of numbers with a header, such as a price series. No row is skipped: any defect throws InputError.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/table/csv.hpp"

namespace joulesim {

class NamedCsv {
 public:
  explicit NamedCsv(const std::string& path);

  [[nodiscard]] const InputRecord& input() const { return input_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_.cells; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }

  // The column index of the first of `names` that the header has, ignoring case. require() throws if there is none.
  [[nodiscard]] std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::size_t require(std::initializer_list<std::string_view> names) const;

  [[nodiscard]] const std::string& text(std::size_t row, std::size_t column) const { return rows_[row].cells[column]; }
  [[nodiscard]] double number(std::size_t row, std::size_t column, double least, double most) const;

  [[noreturn]] void fail(std::size_t row, const std::string& cause, const std::string& remedy) const;

 private:
  std::string name_;
  InputRecord input_;
  CsvRow header_;
  std::vector<CsvRow> rows_;
  DecimalMark decimal_mark_;
};

}  // namespace joulesim
