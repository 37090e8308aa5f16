// Whether a job may go on towards its start.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/units.hpp"

namespace joulesim {

// What a job waits for.
enum class Cause : std::uint8_t {
  priority,
  cores,
  memory,
  gpus,
  quota,
  cap,
  boot,
  dependency,
  begin,
  hold,
  resource,
  hosts,
  cycle,
  rerun,
  rule,  // Of a gate that names none of the above.
};

inline constexpr std::array<std::string_view, 15> cause_names{"priority", "cores", "memory",     "gpus",  "quota",
                                                              "cap",      "boot",  "dependency", "begin", "hold",
                                                              "resource", "hosts", "cycle",      "rerun", "rule"};
constexpr std::string_view to_text(Cause cause) { return cause_names[static_cast<std::size_t>(cause)]; }

struct Verdict {
  enum class Kind : std::uint8_t { go, wait, reject };

  Kind kind = Kind::go;
  std::string_view reason;  // Text that the judge keeps.
  Time ask_again = never;   // A later time; otherwise it is asked again in the next pass.
  Cause cause = Cause::rule;

  static Verdict go() { return {}; }
  static Verdict wait(std::string_view reason, Time until = never) { return wait(Cause::rule, reason, until); }
  static Verdict wait(Cause cause, std::string_view reason, Time until = never) {
    return {Kind::wait, reason, until, cause};
  }
  static Verdict reject(std::string_view reason) { return {Kind::reject, reason}; }
};

}  // namespace joulesim
