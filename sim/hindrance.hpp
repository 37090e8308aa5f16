// What keeps a job waiting at one instant.
#pragma once

#include <string>

#include "policies/verdict.hpp"

namespace joulesim {

struct Hindrance {
  Cause cause = Cause::rule;
  std::string reason;
  bool behind_others = false;  // It lacks something, and is not the first in the queue either.

  static Hindrance of(const Verdict& verdict) { return {verdict.cause, std::string(verdict.reason)}; }
  bool operator==(const Hindrance&) const = default;
};

}  // namespace joulesim
