// Turns a plug-in policy's fault into an error that names the policy, the job and the simulated time.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "policies/plugin_checks/crash_context.hpp"
#include "policies/registry.hpp"
#include "text/error.hpp"

namespace joulesim {

class PolicyError : public InputError {
 public:
  using InputError::InputError;
};

// Thrown where the policy's name is not known; ErrorContext adds the name. `fault` must begin with a verb.
class ContractViolation : public std::runtime_error {
 public:
  ContractViolation(std::optional<JobId> concerned, const std::string& fault, const std::string& remedy)
      : std::runtime_error(fault + "." + (remedy.starts_with('\n') ? "" : " ") + remedy), job(concerned) {}

  std::optional<JobId> job;
};

// Call it in a catch block. Rethrows as a ContractViolation, except for InputError, Interrupted and std::bad_alloc.
[[noreturn]] void rethrow_as_violation(std::optional<JobId> job);

// Returns call(), and attributes its exceptions to `job`.
template <class Call>
decltype(auto) concerning(const std::optional<JobId>& job, Call call) {
  try {
    return call();
  } catch (...) {
    rethrow_as_violation(job);
  }
}

class ErrorContext {
 public:
  ErrorContext(const PolicyInfo& policy, const State& state);

  [[noreturn]] void fail(std::optional<JobId> job, const std::string& fault, const std::string& remedy) const {
    fail(ContractViolation(job, fault, remedy));
  }

  [[nodiscard]] const CrashContext& crash_context() const { return crash_context_; }

  // Returns call(), and turns its faults into PolicyError. `job` is read only on failure, so `call` may update it.
  template <class Call>
  decltype(auto) guard(const std::optional<JobId>& job, Call call) const {  // NOLINT(modernize-use-nodiscard)
    const CrashContext::Scope scope(crash_context_);
    try {
      return concerning(job, call);
    } catch (const ContractViolation& violation) {
      fail(violation);
    }
  }

 private:
  [[noreturn]] void fail(const ContractViolation& violation) const;

  const PolicyInfo& policy_;
  const State& state_;
  CrashContext crash_context_;
};

}  // namespace joulesim
