#include "workloads/io/stream.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "text/error.hpp"

namespace joulesim {

std::size_t Stream::read(std::span<char> buffer) {
  if (peeked_and_read_ == peeked_.size()) return produce(buffer);
  const std::size_t count = peeked_.copy(buffer.data(), buffer.size(), peeked_and_read_);
  peeked_and_read_ += count;
  return count;
}

std::string_view Stream::peek(std::size_t size) {
  for (std::size_t have = peeked_.size(); have < size; have = peeked_.size()) {
    peeked_.resize(size);
    peeked_.resize(have + produce(std::span(peeked_).subspan(have)));
    if (peeked_.size() == have) break;
  }
  return std::string_view(peeked_).substr(0, size);
}

struct FileStream::Handle {
  std::FILE* file = nullptr;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash{XXH3_createState(), XXH3_freeState};
};

namespace {

[[noreturn]] void fail_to_read(const std::string& name, int error) {
  throw InputError(name, "cannot be read: " + std::generic_category().message(error),
                   error == EISDIR ? "Name the files in it, as in 'FOLDER/*'." : "Check the path and its permissions.");
}

}  // namespace

FileStream::FileStream(const std::string& path) : Stream(path == "-" ? "standard input" : path) {
  handle_ = std::make_unique<Handle>();
  handle_->file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (handle_->file == nullptr) fail_to_read(name(), errno);
  XXH3_128bits_reset(handle_->hash.get());
}

FileStream::~FileStream() {
  if (handle_->file != stdin) std::fclose(handle_->file);
}

std::size_t FileStream::produce(std::span<char> buffer) {
  const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), handle_->file);
  if (std::ferror(handle_->file) != 0) fail_to_read(name(), errno);
  XXH3_128bits_update(handle_->hash.get(), buffer.data(), count);
  size_ += Bytes{static_cast<std::int64_t>(count)};
  return count;
}

std::string FileStream::hash_of_read() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(handle_->hash.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace joulesim
