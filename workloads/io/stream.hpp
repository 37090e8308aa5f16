// Streams of bytes: a file, and the decoders that can be stacked on it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "models/units.hpp"

namespace joulesim {

// Every failure is an InputError that names the file.
class Stream {
 public:
  explicit Stream(std::string name) : name_(std::move(name)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  // Returns 0 only at the end.
  std::size_t read(std::span<char> buffer);
  // The first `size` bytes, or all there are, without using them up. Only before the first read().
  std::string_view peek(std::size_t size);

 private:
  virtual std::size_t produce(std::span<char> buffer) = 0;

  std::string name_;
  std::string peeked_;
  std::size_t peeked_and_read_ = 0;
};

// A file or, as "-", standard input. It hashes what passes through.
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

// A decoder for what `source` starts with (a compression, or UTF-16), or null if it needs none.
std::unique_ptr<Stream> make_decoder(Stream& source);

}  // namespace joulesim
