// EASY backfill (Lifka 1995; Mu'alem and Feitelson 2001).
#include "policies/backfill/promise.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Easy final : public Backfill {
 public:
  explicit Easy(const Setup& setup)
      : state_(setup.state), promise_(setup.state), refused_at_(setup.state.jobs.requests.size()) {}

  void schedule(Pass& pass) override {
    const auto head = start_in_order(pass);
    if (!head) return;
    auto job = pass.next({.room = {state_.vacancy.free_cores()}});
    if (job) promise_.make(*head, pass);
    for (++round_; job; job = pass.next(promise_.sieve())) {
      if (const Offer* offer = harmless_offer(pass, *job)) {
        promise_.deduct(*offer);
        pass.start();
        ++round_;
      }
    }
  }

 private:
  const Offer* harmless_offer(Pass& pass, JobId job) {
    const bool outlasts = state_.now + state_.jobs[job].limit > promise_.time();
    std::uint64_t& refused_at = refused_at_[state_.jobs[job].request];
    if (outlasts && (refused_at == round_ || state_.jobs.request(job).cores > promise_.sieve().room_if_long.cores))
      return nullptr;
    const Offer* offer = pass.offer({});
    if (offer == nullptr || promise_.survives(*offer)) return offer;
    if (!promise_.depends_on_hosts()) return nullptr;
    const bool in_the_way = !promise_.leaves_hosts(*offer);
    // Placement's first choice will not do. Other hosts may.
    offer = pass.offer(promise_.hosts_needed_against(job));
    if (offer != nullptr && promise_.survives(*offer)) return offer;
    if (outlasts && in_the_way && offer == nullptr) refused_at = round_;
    return nullptr;
  }

  const State& state_;
  Promise promise_;
  // Until something starts, a request that is in the head's way is so for every long job that has it.
  IdVector<RequestId, std::uint64_t> refused_at_;
  std::uint64_t round_ = 0;
};

const Registration<Easy> easy(
    {.name = "easy", .help = "A job may start early if, going by limits, it does not delay the first in line."});

}  // namespace
}  // namespace joulesim
