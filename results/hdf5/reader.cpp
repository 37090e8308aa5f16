#include "results/hdf5/reader.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>

#include "text/strings.hpp"

namespace joulesim::hdf5 {
namespace {

std::size_t rows_of(const Handle& dataset) {
  const Handle space(H5Dget_space(*dataset));
  checked(H5Sget_simple_extent_ndims(*space) == 1 ? 0 : -1);
  return static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(*space)));
}

template <class Value>
Value load(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Extracts one column from rows as they are stored. HDF5's own conversion would decompress the table once per column.
class ColumnReader {
 public:
  ColumnReader(std::string name, const Handle& type, std::size_t offset)
      : field_{std::move(name)}, offset_(offset), width_(H5Tget_size(*type)) {
    const H5T_class_t kind = H5Tget_class(*type);
    if (kind == H5T_STRING && H5Tis_variable_str(*type) == 0) {
      field_.values = Texts{};
      return;
    }
    const bool is_integer = kind == H5T_INTEGER && std::has_single_bit(width_) && width_ <= 8;
    checked((is_integer || (kind == H5T_FLOAT && width_ == 8)) && H5Tget_order(*type) == H5T_ORDER_LE ? 0 : -1);
    if (!is_integer) field_.values = Reals{};
  }

  void read(std::span<const char> rows, std::size_t row_width) {
    std::visit(
        [&](auto& values) {
          for (std::size_t at = offset_; at < rows.size(); at += row_width) add(&rows[at], values);
        },
        field_.values);
  }

  Field finish() { return std::move(field_); }

 private:
  static void add(const char* cell, Reals& values) { values.push_back(load<double>(cell)); }

  void add(const char* cell, Integers& values) const {
    switch (width_) {
      case 1: values.push_back(load<std::int8_t>(cell)); break;
      case 2: values.push_back(load<std::int16_t>(cell)); break;
      case 4: values.push_back(load<std::int32_t>(cell)); break;
      default: values.push_back(load<std::int64_t>(cell)); break;
    }
  }

  void add(const char* cell, Texts& values) {
    const auto [entry, is_new] =
        codes_.try_emplace(std::string(cell, strnlen(cell, width_)), static_cast<std::uint32_t>(codes_.size()));
    if (is_new) values.distinct.push_back(to_utf8(entry->first));
    values.codes.push_back(entry->second);
  }

  Field field_;
  std::size_t offset_;
  std::size_t width_;
  std::unordered_map<std::string, std::uint32_t> codes_;
};

std::vector<ColumnReader> readers_for(const Handle& row, std::initializer_list<std::string_view> columns) {
  std::vector<ColumnReader> readers;
  for (unsigned member = 0; member < static_cast<unsigned>(checked(H5Tget_nmembers(*row))); ++member) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(*row, member), H5free_memory);
    checked(name ? 0 : -1);
    if (columns.size() > 0 && std::ranges::count(columns, std::string_view(name.get())) == 0) continue;
    readers.emplace_back(to_utf8(name.get()), Handle(H5Tget_member_type(*row, member)),
                         H5Tget_member_offset(*row, member));
  }
  return readers;
}

}  // namespace

Reader::Reader(const std::string& path)
    : file_([&] {
        const Handle access = file_access();
        return H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access);
      }()) {}

Reader Reader::of_image(std::string bytes) {
  const Handle access = memory_access();
  checked(H5Pset_file_image(*access, bytes.data(), bytes.size()));
  // HDF5 treats open files with the same name as one file, so each image gets a unique name.
  static std::atomic<std::uint64_t> opened;
  const std::string name = name_in_memory + std::to_string(++opened);
  return Reader(Handle(H5Fopen(name.c_str(), H5F_ACC_RDONLY, *access)));
}

bool Reader::has(const char* name) const { return checked(H5Lexists(*file_, name, H5P_DEFAULT)) > 0; }

std::vector<std::string> Reader::tables() const {
  H5G_info_t root;
  checked(H5Gget_info(*file_, &root));
  std::vector<std::string> names;
  for (hsize_t at = 0; at < root.nlinks; ++at) {
    std::array<char, 256> name{};
    checked(H5Lget_name_by_idx(*file_, ".", H5_INDEX_NAME, H5_ITER_INC, at, name.data(), name.size(), H5P_DEFAULT));
    const Handle object(H5Oopen(*file_, name.data(), H5P_DEFAULT));
    if (H5Iget_type(*object) == H5I_DATASET && H5Tget_class(*Handle(H5Dget_type(*object))) == H5T_COMPOUND)
      names.emplace_back(name.data());
  }
  return names;
}

std::size_t Reader::rows(const char* table) const { return rows_of(Handle(H5Dopen2(*file_, table, H5P_DEFAULT))); }

Frame Reader::frame(const char* table, std::initializer_list<std::string_view> columns, std::size_t first,
                    std::size_t most) const {
  constexpr std::size_t block_bytes = std::size_t{1} << 23;
  const Handle dataset(H5Dopen2(*file_, table, H5P_DEFAULT));
  const Handle row(H5Dget_type(*dataset));
  const Handle space(H5Dget_space(*dataset));
  const std::size_t width = H5Tget_size(*row);
  std::vector<ColumnReader> readers = readers_for(row, columns);
  Frame frame{std::min(most, rows_of(dataset) - std::min(first, rows_of(dataset)))};
  std::vector<char> block;
  for (hsize_t from = first, count = 0; from < first + frame.rows; from += count) {
    count = std::min<hsize_t>(first + frame.rows - from, 1 + block_bytes / width);
    block.resize(count * width);
    checked(H5Sselect_hyperslab(*space, H5S_SELECT_SET, &from, nullptr, &count, nullptr));
    checked(H5Dread(*dataset, *row, *Handle(H5Screate_simple(1, &count, nullptr)), *space, H5P_DEFAULT, block.data()));
    for (ColumnReader& reader : readers) reader.read(block, width);
  }
  for (ColumnReader& reader : readers) frame.fields.push_back(reader.finish());
  return frame;
}

bool Reader::has_attribute(const char* name) const { return H5Aexists(*file_, name) > 0; }

std::string Reader::text_attribute(const char* name) const {
  const Handle stored(H5Aopen(*file_, name, H5P_DEFAULT));
  checked(H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*stored))) == 1 ? 0 : -1);
  std::string text(H5Tget_size(*Handle(H5Aget_type(*stored))), '\0');
  checked(H5Aread(*stored, *text_type(text.size()), text.data()));
  return text.substr(0, text.find('\0'));
}

std::int64_t Reader::attribute(const char* name) const {
  const Handle stored(H5Aopen(*file_, name, H5P_DEFAULT));
  checked(H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*stored))) == 1 ? 0 : -1);
  std::int64_t value = 0;
  checked(H5Aread(*stored, H5T_NATIVE_INT64, &value));
  return value;
}

std::string Reader::text(const char* name) const {
  const Handle dataset(H5Dopen2(*file_, name, H5P_DEFAULT));
  checked(H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset))) == 1 ? 0 : -1);
  std::string text(H5Tget_size(*Handle(H5Dget_type(*dataset))), '\0');
  checked(H5Dread(*dataset, *text_type(text.size()), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  return text.substr(0, text.find('\0'));
}

std::vector<std::int64_t> Reader::integers(const char* table, const char* column) const {
  return frame(table, {column}).take<Integers>(column);
}

std::vector<double> Reader::reals(const char* table, const char* column) const {
  return frame(table, {column}).take<Reals>(column);
}

std::vector<std::string> Reader::texts(const char* table, const char* column) const {
  const auto texts = frame(table, {column}).take<Texts>(column);
  std::vector<std::string> values(texts.size());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = texts[row];
  return values;
}

}  // namespace joulesim::hdf5
