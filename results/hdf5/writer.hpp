// Writes HDF5 in the form that pandas, h5py and R read directly.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "results/hdf5/table.hpp"

namespace joulesim::hdf5 {

// Failures are std::system_error. The same calls make the same bytes.
class Writer {
 public:
  explicit Writer(const std::string& path);
  Writer();  // In memory.
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  // On the root.
  void attribute(const char* name, std::int32_t value);
  void attribute(const char* name, std::string_view text);
  // A scalar string.
  void text(const char* name, std::string_view text);
  // One chunked, shuffled and deflated compound dataset.
  void table(const char* name, const Table& table);
  // Only now is the file known to be whole.
  void close();
  // The bytes of the file so far.
  [[nodiscard]] std::string image() const;

 private:
  std::int64_t file_ = -1;
};

}  // namespace joulesim::hdf5
