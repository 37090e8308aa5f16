// Ownership of HDF5's ids, and its failures as exceptions.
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

// Also keeps the library from printing. Files are opened without locks, which Lustre and NFS may refuse.
Handle file_access();
// For a file that is only in memory, under a name that no real one can have.
Handle memory_access();
inline constexpr const char* name_in_memory = "/dev/null/results";
// Fixed-length UTF-8.
Handle text_type(std::size_t width);

}  // namespace joulesim::hdf5
