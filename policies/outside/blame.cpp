#include "policies/outside/blame.hpp"

#include <fmt/core.h>

#include "models/interrupt.hpp"
#include "models/text/strings.hpp"

namespace joulesim {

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

void Blame::fail(const Misconduct& misconduct) const {
  std::string where =
      fmt::format("{} policy {}", decisions()[static_cast<std::size_t>(policy_.decision)].name, quote(policy_.name));
  if (misconduct.job && misconduct.job->value < state_.jobs.all.size()) {
    const Job& job = state_.jobs[*misconduct.job];
    where += fmt::format(", job {}{}", job.id, job.task != 0 ? fmt::format(".{}", job.task) : "");
  }
  throw PolicyError(fmt::format("{}, at {}: it {}", where, state_.zone.iso(state_.now), misconduct.what()));
}

}  // namespace joulesim
