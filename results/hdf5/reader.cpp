#include "results/hdf5/reader.hpp"

#include <hdf5.h>

#include <string_view>

namespace joulesim::hdf5 {
namespace {

Handle stored_type(const Handle& dataset, const char* column) {
  const Handle row(H5Dget_type(*dataset));
  return Handle(H5Tget_member_type(*row, static_cast<unsigned>(checked(H5Tget_member_index(*row, column)))));
}

// `type` is that of `count` values.
template <class Value>
std::vector<Value> read_column(const Handle& dataset, const char* column, hid_t type, std::size_t count = 1) {
  stored_type(dataset, column);  // HDF5 would leave a missing column as it is, and report nothing.
  const auto rows = static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset)))));
  const Handle row(H5Tcreate(H5T_COMPOUND, sizeof(Value) * count));
  checked(H5Tinsert(*row, column, 0, type));
  std::vector<Value> values(rows * count);
  if (rows > 0) checked(H5Dread(*dataset, *row, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace

Reader::Reader(const std::string& path)
    : file_([&] {
        const Handle access = file_access();
        return H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access);
      }()) {}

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
  return read_column<std::int64_t>(Handle(H5Dopen2(*file_, table, H5P_DEFAULT)), column, H5T_NATIVE_INT64);
}

std::vector<double> Reader::reals(const char* table, const char* column) const {
  return read_column<double>(Handle(H5Dopen2(*file_, table, H5P_DEFAULT)), column, H5T_NATIVE_DOUBLE);
}

std::vector<std::string> Reader::texts(const char* table, const char* column) const {
  const Handle dataset(H5Dopen2(*file_, table, H5P_DEFAULT));
  const std::size_t width = H5Tget_size(*stored_type(dataset, column));
  const std::vector<char> bytes = read_column<char>(dataset, column, *text_type(width), width);
  std::vector<std::string> values;
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    const std::string_view padded(&bytes[at], width);
    values.emplace_back(padded.substr(0, padded.find('\0')));
  }
  return values;
}

}  // namespace joulesim::hdf5
