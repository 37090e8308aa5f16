// Bounds on input, far above real use, so that no small file takes all memory. docs/limits.md states them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "models/text/error.hpp"

namespace joulesim {

inline constexpr std::int64_t most_named_hosts = 1'000'000;
inline constexpr std::int64_t longest_host_name = 255;  // As in DNS.

// What many small steps may take together.
class Allowance {
 public:
  // The last three make the InputError.
  Allowance(std::int64_t most, std::string where, std::string cause, std::string remedy)
      : left_(most), where_(std::move(where)), cause_(std::move(cause)), remedy_(std::move(remedy)) {}

  void spend(std::int64_t amount) {
    if (amount > left_) throw InputError(where_, cause_, remedy_);
    left_ -= amount;
  }

 private:
  std::int64_t left_;
  std::string where_, cause_, remedy_;
};

// How many hosts a list like "n[01-16],big1" stands for, without making them. 0 if it is malformed. Any list that is
// past one of the bounds above counts as most_named_hosts + 1.
std::int64_t count_host_list(std::string_view text);

// Throws InputError unless `count` is within most_named_hosts. `subject` opens the cause.
void require_few_named_hosts(std::int64_t count, const std::string& where, std::string_view subject);

// For a list in which groups stand for their members: each name that it comes to is spent by its length plus 64.
Allowance allowance_for_list(std::string_view list, const std::string& where);
inline std::int64_t cost_of_name(std::string_view name) { return std::ssize(name) + 64; }

}  // namespace joulesim
