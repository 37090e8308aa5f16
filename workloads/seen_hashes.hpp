// A set of millions of hashes, whose memory can be fetched before it is needed.
#pragma once

#include <cstdint>
#include <vector>

namespace joulesim {

class SeenHashes {
 public:
  void expect(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }
  // False if it was there.
  bool insert(std::uint64_t hash);

 private:
  bool place(std::uint64_t hash);

  unsigned shift_ = 60;
  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(16);  // By the top bits. Zero is an empty one.
  std::size_t size_ = 0;
};

}  // namespace joulesim
