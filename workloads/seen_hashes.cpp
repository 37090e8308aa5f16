#include "workloads/seen_hashes.hpp"

#include <algorithm>
#include <utility>

#include "base/large_vectors.hpp"

namespace joulesim {

bool SeenHashes::insert(std::uint64_t hash) {
  if (!place(std::max<std::uint64_t>(hash, 1))) return false;
  if (++size_ <= slots_.size() / 3 * 2) return true;
  const std::vector<std::uint64_t> old = std::exchange(slots_, {});
  reserve_large(slots_, 2 * old.size());
  slots_.resize(2 * old.size());
  --shift_;
  for (const std::uint64_t kept : old) {
    if (kept != 0) place(kept);
  }
  return true;
}

bool SeenHashes::place(std::uint64_t hash) {
  std::size_t at = hash >> shift_;
  while (slots_[at] != 0 && slots_[at] != hash) at = (at + 1) & (slots_.size() - 1);
  return std::exchange(slots_[at], hash) == 0;
}

}  // namespace joulesim
