// A bitset of the cores of one host.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace joulesim {

// Consecutively numbered cores.
struct CoreRange {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

// Both sets in a binary operation must have been made for hosts with the same number of cores.
class CoreSet {
 public:
  CoreSet() = default;
  // Makes an empty set for a host with `host_cores` cores.
  explicit CoreSet(std::int32_t host_cores) : words_(word_of(host_cores - 1) + 1) {}

  bool operator==(const CoreSet&) const = default;

  [[nodiscard]] bool has(std::int32_t core) const { return (words_[word_of(core)] & bit_of(core)) != 0; }

  [[nodiscard]] bool has_all(const CoreSet& other) const {
    return std::ranges::equal(words_, other.words_, [](Word own, Word wanted) { return (wanted & ~own) == 0; });
  }

  [[nodiscard]] std::int32_t count() const {
    std::int32_t cores = 0;
    for (const Word word : words_) cores += std::popcount(word);
    return cores;
  }

  [[nodiscard]] std::int32_t count(CoreRange range) const {
    std::int32_t cores = 0;
    for_each_word(range, [&](std::size_t word, Word mask) { cores += std::popcount(words_[word] & mask); });
    return cores;
  }

  // Lowest first.
  [[nodiscard]] std::vector<std::int32_t> members() const {
    std::vector<std::int32_t> cores;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (Word rest = words_[word]; rest != 0; rest &= rest - 1) {
        cores.push_back(static_cast<std::int32_t>(word) * bits + std::countr_zero(rest));
      }
    }
    return cores;
  }

  void add(CoreRange range) {
    for_each_word(range, [&](std::size_t word, Word mask) { words_[word] |= mask; });
  }

  // Adds the lowest `count` cores that `source` has within `range`, and that are not yet members.
  void add_lowest(const CoreSet& source, CoreRange range, std::int32_t count) {
    for_each_word(range, [&](std::size_t word, Word mask) {
      for (Word rest = source.words_[word] & mask & ~words_[word]; rest != 0 && count > 0; rest &= rest - 1, --count) {
        words_[word] |= rest & ~(rest - 1);
      }
    });
  }

  void add(const CoreSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
  }

  void remove(const CoreSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= ~other.words_[word];
  }

  void keep_only(const CoreSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::int32_t bits = 64;

  static std::size_t word_of(std::int32_t core) { return static_cast<std::size_t>(core / bits); }
  static Word bit_of(std::int32_t core) { return Word{1} << (core % bits); }

  template <class Visit>
  static void for_each_word(CoreRange range, Visit visit) {
    while (range.count > 0) {
      const std::int32_t here = std::min(range.count, bits - range.first % bits);
      visit(word_of(range.first), ~Word{0} >> (bits - here) << (range.first % bits));
      range = {range.first + here, range.count - here};
    }
  }

  std::vector<Word> words_;
};

}  // namespace joulesim
