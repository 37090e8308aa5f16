// Whether a job may go on towards its start.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/units.hpp"

namespace joulesim {

struct Verdict {
  enum class Kind : std::uint8_t { go, wait, reject };

  Kind kind = Kind::go;
  std::string_view reason;  // Text that the judge keeps.
  Time ask_again = never;   // A later time; otherwise it is asked again in the next pass.

  static Verdict go() { return {}; }
  static Verdict wait(std::string_view reason, Time until = never) { return {Kind::wait, reason, until}; }
  static Verdict reject(std::string_view reason) { return {Kind::reject, reason}; }
};

}  // namespace joulesim
