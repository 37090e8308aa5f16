// Turns what a policy from outside does wrong into an error that names the policy, the job and the instant.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "models/text/error.hpp"
#include "policies/outside/crash.hpp"
#include "policies/registry.hpp"

namespace joulesim {

class PolicyError : public InputError {
 public:
  using InputError::InputError;
};

// A fault that is found where the policy's name is not known. `fault` begins with a verb.
class Misconduct : public std::runtime_error {
 public:
  Misconduct(std::optional<JobId> concerned, const std::string& fault, const std::string& remedy)
      : std::runtime_error(fault + "." + (remedy.starts_with('\n') ? "" : " ") + remedy), job(concerned) {}

  std::optional<JobId> job;
};

// In a handler. Throws a Misconduct, unless the exception is not a policy's fault or names its policy already.
[[noreturn]] void rethrow_as_misconduct(std::optional<JobId> job);

// The result of `call`, whose exceptions concern that job.
template <class Call>
decltype(auto) concerning(const std::optional<JobId>& job, Call call) {
  try {
    return call();
  } catch (...) {
    rethrow_as_misconduct(job);
  }
}

class Blame {
 public:
  Blame(const PolicyInfo& policy, const State& state);

  [[noreturn]] void fail(std::optional<JobId> job, const std::string& fault, const std::string& remedy) const {
    fail(Misconduct(job, fault, remedy));
  }

  [[nodiscard]] const Suspect& suspect() const { return suspect_; }

  // The result of `call`. `job` is read only once that has failed.
  template <class Call>
  decltype(auto) guard(const std::optional<JobId>& job, Call call) const {  // NOLINT(modernize-use-nodiscard)
    const Suspect::Scope scope(suspect_);
    try {
      return concerning(job, call);
    } catch (const Misconduct& misconduct) {
      fail(misconduct);
    }
  }

 private:
  [[noreturn]] void fail(const Misconduct& misconduct) const;

  const PolicyInfo& policy_;
  const State& state_;
  Suspect suspect_;
};

}  // namespace joulesim
