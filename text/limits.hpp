// Bounds on input, far above real use, so that a small file cannot exhaust memory. docs/limits.md lists them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "text/error.hpp"

namespace joulesim {

inline constexpr std::int64_t most_named_hosts = 1'000'000;
inline constexpr std::int64_t longest_host_name = 255;  // As in DNS.

// A budget that many small steps share. spend() throws InputError when the budget would be exceeded.
class Allowance {
 public:
  // `most` is the budget. The other arguments are those of the InputError.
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

// Counts the hosts in a list like "n[01-16],big1" without expanding it. Returns 0 if the list is malformed, and
// most_named_hosts + 1 if the list exceeds either bound above.
std::int64_t count_host_list(std::string_view text);

// Throws InputError if `count` exceeds most_named_hosts. The error's cause starts with `subject`.
void require_few_named_hosts(std::int64_t count, const std::string& where, std::string_view subject);

// The budget for expanding a list whose groups stand for their members. Spend cost_of_name() on each name reached.
Allowance allowance_for_list(std::string_view list, const std::string& where);
inline std::int64_t cost_of_name(std::string_view name) { return std::ssize(name) + 64; }

}  // namespace joulesim
