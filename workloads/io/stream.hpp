// Streams of bytes: a file, and the decoders that can be stacked on it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace joulesim {

// Every failure is an InputError that names the file.
class Stream {
 public:
  explicit Stream(std::string name) : name_(std::move(name)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  std::size_t read(std::span<char> buffer);  // Returns 0 only at the end.
  // Returns the first `size` bytes, or fewer in a short stream, without consuming them. Call it only before read().
  std::string_view peek(std::size_t size);

 private:
  virtual std::size_t produce(std::span<char> buffer) = 0;

  std::string name_;
  std::string peeked_;
  std::size_t peeked_and_read_ = 0;
};

// Reads a file, or standard input if the path is "-", and hashes the bytes that it reads.
class FileStream final : public Stream {
 public:
  explicit FileStream(const std::string& path);
  ~FileStream() override;

  [[nodiscard]] Bytes size_read() const { return size_; }
  [[nodiscard]] std::string hash_of_read() const;

 private:
  std::size_t produce(std::span<char> buffer) override;

  struct Handle;
  std::unique_ptr<Handle> handle_;
  Bytes size_;
};

// Returns the decompressor or UTF-16 decoder that the first bytes of `source` call for, or null if none is needed.
std::unique_ptr<Stream> make_decoder(Stream& source);

}  // namespace joulesim
