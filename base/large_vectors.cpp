#include "base/large_vectors.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace joulesim {

void prefer_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) madvise(data, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

std::size_t next_capacity(std::size_t size, double share) {
  constexpr std::size_t too_few_to_tell = 1 << 15;
  if (size < too_few_to_tell || !(share > 0)) return std::max<std::size_t>(2 * size, 64);
  constexpr double margin = 1.15;
  const auto rows = static_cast<double>(size);
  // Limit the estimate: a huge reservation could exceed an address-space limit, even if most of it is never touched.
  return static_cast<std::size_t>(std::clamp(rows * margin / share, 1.25 * rows, std::max(4 * rows, 1.5e6)));
}

}  // namespace joulesim
