// EASY backfill (Lifka 1995; Mu'alem and Feitelson 2001).
#include "policies/backfill/promise.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Easy final : public Backfill {
 public:
  explicit Easy(const Setup& setup) : state_(setup.state), promise_(setup.state) {}

  void schedule(Pass& pass) override {
    const auto head = start_in_order(pass);
    if (!head) return;
    auto job = pass.next({.cores = state_.vacancy.free_cores()});
    if (job) promise_.make(*head);
    for (; job; job = pass.next(promise_.sieve())) {
      if (const Offer* offer = harmless_offer(pass, *job)) {
        promise_.deduct(*offer);
        pass.start();
      }
    }
  }

 private:
  const Offer* harmless_offer(Pass& pass, JobId job) const {
    if (!promise_.sieve().admits(state_.jobs.request(job).cores, state_.jobs[job].limit)) return nullptr;
    const Offer* offer = pass.offer({});
    if (offer == nullptr || promise_.survives(*offer)) return offer;
    if (!promise_.depends_on_hosts()) return nullptr;
    // Placement's first choice is in the head's way. Other hosts may not be.
    offer = pass.offer(promise_.hosts_needed_against(job));
    return offer != nullptr && promise_.survives(*offer) ? offer : nullptr;
  }

  const State& state_;
  Promise promise_;
};

const Registration<Easy> easy(
    {.name = "easy", .help = "A job may start early if, going by limits, it does not delay the first in line."});

}  // namespace
}  // namespace joulesim
