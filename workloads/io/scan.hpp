// Finds separators with SIMD, 64 bytes at a time. A loop over bytes would mispredict a branch at every field's end.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace joulesim {

static_assert(std::endian::native == std::endian::little);

// A vector of 16 bytes. Comparisons apply to each byte; combine their results with `|` and `&`.
using ByteVector = std::uint8_t __attribute__((vector_size(16)));

inline constexpr std::size_t bytes_per_mask = 64;

// Returns a mask whose bit i is set if byte i of `text` passes `test`. Only the first 64 bytes are tested.
template <class Test>
std::uint64_t match_mask(std::string_view text, Test test) {
  std::array<ByteVector, bytes_per_mask / sizeof(ByteVector)> block{};
  if (text.size() >= sizeof block) {
    std::memcpy(block.data(), text.data(), sizeof block);
  } else {
    std::ranges::copy(text, reinterpret_cast<char*>(block.data()));
  }
  std::uint64_t marks = 0;
  for (const ByteVector& letters : block) {
    for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 2>>(test(letters))) {
      // The multiplication gathers the low bit of each of the 8 bytes into the top byte.
      marks = marks >> 8 | (((word & 0x0101010101010101) * 0x0102040810204080) & 0xFF00000000000000);
    }
  }
  return text.size() >= bytes_per_mask ? marks : marks & ((std::uint64_t{1} << text.size()) - 1);
}

template <class Visit>
void for_each_mark(std::uint64_t marks, std::size_t offset, Visit visit) {
  for (; marks != 0; marks &= marks - 1) visit(offset + static_cast<std::size_t>(std::countr_zero(marks)));
}

template <class Test>
bool any_byte(std::string_view text, Test test) {
  for (std::size_t at = 0; at < text.size(); at += bytes_per_mask) {
    if (match_mask(text.substr(at), test) != 0) return true;
  }
  return false;
}

inline constexpr std::int64_t not_digits = -1;

// Parses the `count` (1 to 8) bytes before `end` as decimal, or gives `not_digits`. It reads all 8 bytes before `end`.
inline std::int64_t digits_before(const char* end, std::size_t count) {
  std::uint64_t word = 0;
  std::memcpy(&word, end - sizeof word, sizeof word);
  word = (word ^ 0x3030303030303030) & ~std::uint64_t{0} << 8 * (sizeof word - count);
  if (((word | (word + 0x7676767676767676)) & 0x8080808080808080) != 0) return not_digits;
  word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
  return static_cast<std::int64_t>((word * (std::uint64_t{10'000} << 32 | 1)) >> 32);
}

}  // namespace joulesim
