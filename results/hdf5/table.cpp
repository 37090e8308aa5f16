#include "results/hdf5/table.hpp"

namespace joulesim::hdf5 {
namespace {

// With the width known, the compiler makes vector code of this.
template <std::size_t width>
void spread_bytes(const std::uint8_t* __restrict values, Planes to) {
  constexpr std::size_t batch = 16;
  std::size_t row = 0;
  for (; row + batch <= to.rows; row += batch) {
    std::array<std::array<std::uint8_t, batch>, width> turned;
    for (std::size_t i = 0; i < batch; ++i) {
      for (std::size_t byte = 0; byte < width; ++byte) turned[byte][i] = values[(row + i) * width + byte];
    }
    for (std::size_t byte = 0; byte < width; ++byte) std::ranges::copy(turned[byte], to.data + byte * to.stride + row);
  }
  for (; row < to.rows; ++row) {
    for (std::size_t byte = 0; byte < width; ++byte) to.data[byte * to.stride + row] = values[row * width + byte];
  }
}

}  // namespace

std::vector<Column> Table::columns() const {
  constexpr std::size_t rows_in_cache = 1024;
  std::vector<Column> columns = columns_;
  for (std::size_t first = 0; first < rows_; first += rows_in_cache) {
    for (Column& column : columns) {
      if (column.widest)
        column.width = std::max(column.width, column.widest(first, std::min(rows_, first + rows_in_cache)));
    }
  }
  for (Column& column : columns) {
    if (column.width == 0) column = {column.name, column.type, 1, [](const Planes& /*to*/) {}};
  }
  return columns;
}

void Table::spread(const std::uint8_t* values, std::size_t width, Planes to) {
  switch (width) {
    case 1: spread_bytes<1>(values, to); break;
    case 2: spread_bytes<2>(values, to); break;
    case 4: spread_bytes<4>(values, to); break;
    default: spread_bytes<8>(values, to); break;
  }
}

}  // namespace joulesim::hdf5
