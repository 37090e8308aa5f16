// An open-addressing set for millions of hashes. expect() prefetches the slot that insert() will need.
#pragma once

#include <cstdint>
#include <vector>

namespace joulesim {

class SeenHashes {
 public:
  void expect(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }
  bool insert(std::uint64_t hash);  // False if the hash was already in the set.

 private:
  bool place(std::uint64_t hash);

  unsigned shift_ = 60;
  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(16);  // Indexed by the top bits. 0 is empty.
  std::size_t size_ = 0;
};

}  // namespace joulesim
