// An owning handle for HDF5 identifiers, and the conversion of HDF5's error codes into exceptions.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

namespace joulesim::hdf5 {

template <class Status>
Status checked(Status status) {
  if (status < 0) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
  return status;
}

class Handle {
 public:
  explicit Handle(std::int64_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle();

  std::int64_t operator*() const { return id_; }

 private:
  std::int64_t id_;
};

// Returns access properties without file locking, which Lustre and NFS may refuse. Also silences HDF5's error output.
Handle file_access();
// Returns access properties for a file in memory. Use `name_in_memory` with them, which no real file can be named.
Handle memory_access();
inline constexpr const char* name_in_memory = "/dev/null/results";
// Returns the type of a fixed-length UTF-8 string of `width` bytes.
Handle text_type(std::size_t width);

}  // namespace joulesim::hdf5
