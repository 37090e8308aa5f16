#include "policies/outside/blame.hpp"

#include <fmt/core.h>

#include "models/interrupt.hpp"
#include "models/text/strings.hpp"

namespace joulesim {
namespace {

std::string name_of(const PolicyInfo& policy) {
  return fmt::format("{} policy {}", decisions()[static_cast<std::size_t>(policy.decision)].name, quote(policy.name));
}

}  // namespace

void rethrow_as_misconduct(std::optional<JobId> job) {
  try {
    throw;
  } catch (Misconduct& known) {
    if (!known.job) known.job = job;
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Misconduct(job, fmt::format("threw \"{}\"", printable(error.what())), "Mend the policy.");
  } catch (...) {
    throw Misconduct(job, "threw something that is no std::exception", "Mend the policy.");
  }
}

Blame::Blame(const PolicyInfo& policy, const State& state)
    : policy_(policy), state_(state), suspect_(name_of(policy) + " of " + printable(policy.origin)) {}

void Blame::fail(const Misconduct& misconduct) const {
  std::string where = name_of(policy_);
  if (misconduct.job && misconduct.job->value < state_.jobs.all.size()) {
    const Job& job = state_.jobs[*misconduct.job];
    where += fmt::format(", job {}{}", job.id, job.task != 0 ? fmt::format(".{}", job.task) : "");
  }
  throw PolicyError(fmt::format("{}, at {}: it {}", where, state_.zone.iso(state_.now), misconduct.what()));
}

}  // namespace joulesim
