// A set of at most 64 things inside a host, such as its GPUs.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace joulesim {

inline constexpr std::size_t most_in_a_mask = 64;

template <class Tag>
struct Mask {
  // A range-for visits the members, lowest first.
  struct Iterator {
    std::uint64_t rest;
    std::size_t operator*() const { return static_cast<std::size_t>(std::countr_zero(rest)); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const Iterator&) const = default;
  };

  std::uint64_t bits = 0;

  static constexpr Mask of(std::size_t member) { return {std::uint64_t{1} << member}; }

  [[nodiscard]] Iterator begin() const { return {bits}; }
  [[nodiscard]] Iterator end() const { return {0}; }
  [[nodiscard]] bool empty() const { return bits == 0; }
  [[nodiscard]] bool has(std::size_t member) const { return (bits & of(member).bits) != 0; }

  bool operator==(const Mask&) const = default;
  friend Mask operator|(Mask a, Mask b) { return {a.bits | b.bits}; }
  friend Mask operator&(Mask a, Mask b) { return {a.bits & b.bits}; }
  friend Mask operator-(Mask a, Mask b) { return {a.bits & ~b.bits}; }
  Mask& operator|=(Mask other) { return *this = *this | other; }
};

using CellMask = Mask<struct CellTag>;
using GpuMask = Mask<struct GpuTag>;

}  // namespace joulesim
