// The answer of a gate or priority policy about a pending job: let it go on, hold it, or reject it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/units.hpp"

namespace joulesim {

// Why a job is pending, as a category for `joulesim explain`.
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
  rule,  // For a gate that gives no more specific cause.
};

inline constexpr std::array<std::string_view, 15> cause_names{"priority", "cores", "memory",     "gpus",  "quota",
                                                              "cap",      "boot",  "dependency", "begin", "hold",
                                                              "resource", "hosts", "cycle",      "rerun", "rule"};
constexpr std::string_view to_text(Cause cause) { return cause_names[static_cast<std::size_t>(cause)]; }

struct Verdict {
  enum class Kind : std::uint8_t { go, wait, reject };

  Kind kind = Kind::go;
  std::string_view reason;  // Not owned: whoever gives the verdict must keep the text alive.
  Time ask_again = never;   // When to ask again, which must be after now. With `never`, in the next pass.
  Cause cause = Cause::rule;
  const char* slurm_reason = nullptr;  // A literal, such as "QOSGrpCpuLimit", where the cause does not tell it.

  static Verdict go() { return {}; }
  static Verdict wait(std::string_view reason, Time until = never) { return wait(Cause::rule, reason, until); }
  static Verdict wait(Cause cause, std::string_view reason, Time until = never) {
    return {Kind::wait, reason, until, cause};
  }
  static Verdict reject(std::string_view reason) { return {Kind::reject, reason}; }

  [[nodiscard]] Verdict in_slurm(const char* word) const { return {kind, reason, ask_again, cause, word}; }
};

}  // namespace joulesim
