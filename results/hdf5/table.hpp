// A table to be written, described column by column. Values are computed only when the writer asks for their rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace joulesim::hdf5 {

// A buffer in the layout of HDF5's shuffle filter: plane N holds byte N of each row. Text planes start out zeroed.
struct Planes {
  std::uint8_t* data;
  std::size_t stride;
  std::size_t first_row;
  std::size_t rows;
};

struct Column {
  enum class Type : std::uint8_t { integer, real, text };

  std::string name;
  Type type;
  std::size_t width;  // In bytes.
  std::function<void(const Planes&)> fill;
  std::function<std::size_t(std::size_t first_row, std::size_t last_row)> widest;  // Only for text: its most bytes.
};

class Table {
 public:
  explicit Table(std::size_t rows) : rows_(rows) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  // Returns the columns with their widths, for which it scans every text value.
  [[nodiscard]] std::vector<Column> columns() const;

  // Adds a column. `get(row)` returns a signed integer, a double or text. Whatever `get` refers to must outlive the
  // table, and several threads may call `get` at once.
  template <class Get>
  Table& column(std::string_view name, const Get& get) {
    using Value = decltype(get(std::size_t{}));
    if constexpr (std::is_arithmetic_v<Value>) {
      static_assert(std::is_same_v<Value, double> || std::signed_integral<Value>, "give a signed integer or a double");
      static_assert(std::endian::native == std::endian::little);
      const auto type = std::is_integral_v<Value> ? Column::Type::integer : Column::Type::real;
      columns_.push_back({std::string(name), type, sizeof(Value), [get](const Planes& to) { fill_numbers(get, to); }});
    } else {
      const auto widest = [get](std::size_t first, std::size_t last) {
        std::size_t width = 0;
        for (std::size_t row = first; row < last; ++row) width = std::max(width, get(row).size());
        return width;
      };
      columns_.push_back(
          {std::string(name), Column::Type::text, 0, [get](const Planes& to) { fill_text(get, to); }, widest});
    }
    return *this;
  }

 private:
  template <class Get>
  static void fill_numbers(const Get& get, Planes to) {
    using Bytes = std::array<std::uint8_t, sizeof(get(0))>;
    std::vector<Bytes> values(to.rows);
    for (std::size_t row = 0; row < to.rows; ++row) values[row] = std::bit_cast<Bytes>(get(to.first_row + row));
    spread(values.front().data(), sizeof(Bytes), to);
  }

  template <class Get>
  static void fill_text(const Get& get, Planes to) {
    for (std::size_t row = 0; row < to.rows; ++row) {
      std::uint8_t* at = to.data + row;
      for (const char c : get(to.first_row + row)) {
        *at = static_cast<std::uint8_t>(c);
        at += to.stride;
      }
    }
  }

  static void spread(const std::uint8_t* values, std::size_t width, Planes to);

  std::size_t rows_;
  std::vector<Column> columns_;
};

}  // namespace joulesim::hdf5
