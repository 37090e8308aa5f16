// A table that was read from an HDF5 file, held column by column.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <variant>
#include <vector>

namespace joulesim::hdf5 {

// A dictionary-encoded text column. `distinct` has each text once, in order of first appearance.
struct Texts {
  std::vector<std::string> distinct;
  std::vector<std::uint32_t> codes;

  const std::string& operator[](std::size_t row) const { return distinct[codes[row]]; }
  [[nodiscard]] std::size_t size() const { return codes.size(); }
};

using Integers = std::vector<std::int64_t>;
using Reals = std::vector<double>;

struct Field {
  std::string name;
  std::variant<Integers, Reals, Texts> values;
};

struct Frame {
  std::size_t rows = 0;
  std::vector<Field> fields;

  [[nodiscard]] bool has(std::string_view name) const { return std::ranges::count(fields, name, &Field::name) > 0; }

  // Moves a column out. Throws std::system_error if there is none of that name and type.
  template <class Values>
  Values take(std::string_view name) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end() || !std::holds_alternative<Values>(field->values))
      throw std::system_error(std::make_error_code(std::errc::bad_message));
    return std::move(std::get<Values>(field->values));
  }

  // Moves a column of doubles out, or returns an empty one if there is no column of that name.
  Reals take_if_any(std::string_view name) { return has(name) ? take<Reals>(name) : Reals{}; }
};

}  // namespace joulesim::hdf5
