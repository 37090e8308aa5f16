// EASY backfill (Lifka 1995; Mu'alem and Feitelson 2001).
#include <algorithm>
#include <vector>

#include "policies/backfill/promise.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Easy final : public Backfill {
 public:
  explicit Easy(const Setup& setup)
      : state_(setup.state),
        shortest_first_(setup["order"].as_text() == "shortest"),
        promise_(setup.state),
        refused_at_(setup.state.jobs.requests.size()) {}

  void schedule(Pass& pass) override {
    const auto head = start_in_order(pass);
    if (!head) return;
    auto job = pass.next({.room = {state_.free_resources.free_cores()}});
    if (!job) return;
    promise_.make(*head, pass);
    ++round_;
    if (shortest_first_) return fill_shortest_first(pass, *job);
    for (; job; job = pass.next(promise_.filter())) try_to_start(pass, *job);
  }

  std::vector<Reservation> reservations(Pass& pass) override { return promise_.to_head(pass); }

 private:
  // SJBF (Tsafrir, Etzion and Feitelson 2007). Equal estimates keep their order of priority.
  void fill_shortest_first(Pass& pass, JobId first) {
    candidates_.assign(1, first);
    while (const auto job = pass.next(promise_.filter())) candidates_.push_back(*job);
    std::ranges::stable_sort(candidates_, {}, [&](JobId job) { return state_.estimate(job); });
    for (const JobId candidate : candidates_) {
      // The queue returned one candidate for a series of equivalent jobs, so try those behind it too.
      for (JobId job = candidate; pass.turn_to(job) && state_.alike(job, candidate) && try_to_start(pass, job);) ++job;
    }
  }

  bool try_to_start(Pass& pass, JobId job) {
    const Offer* offer = harmless_offer(pass, job);
    if (offer == nullptr) return false;
    promise_.deduct(*offer);
    pass.start();
    ++round_;
    return true;
  }

  const Offer* harmless_offer(Pass& pass, JobId job) {
    const bool outlasts = state_.now + state_.estimate(job) > promise_.time();
    std::uint64_t& refused_at = refused_at_[state_.jobs[job].request];
    if (outlasts && (refused_at == round_ || state_.jobs.request(job).cores > promise_.filter().room_if_long.cores))
      return nullptr;
    const Offer* offer = pass.offer({});
    if (offer == nullptr || promise_.survives(*offer)) return offer;
    if (!promise_.depends_on_hosts()) return nullptr;
    const bool in_the_way = !promise_.leaves_hosts(*offer);
    // Placement's first choice would delay the reserved job, so try other hosts.
    offer = pass.offer(promise_.hosts_needed_against(job));
    if (offer != nullptr && promise_.survives(*offer)) return offer;
    if (in_the_way && promise_.depends_on_devices()) {  // Then try other cores or GPUs of the same hosts.
      offer = pass.offer_within([&](HostId host) { return promise_.spare_devices(host); });
      if (offer != nullptr && promise_.survives(*offer)) return offer;
    }
    if (outlasts && in_the_way && offer == nullptr) refused_at = round_;
    return nullptr;
  }

  const State& state_;
  bool shortest_first_;
  Promise promise_;
  std::vector<JobId> candidates_;
  // Caches refusals by request, for jobs that run past the shadow time. They hold until the next start or pass.
  IdVector<RequestId, std::uint64_t> refused_at_;
  std::uint64_t round_ = 0;
};

const Registration<Easy> easy({
    .name = "easy",
    .help = "A job may start early if, going by estimates, it does not delay the first in line.",
    .parameters = {{.name = "order",
                    .type = ParameterType::choice({"priority", "shortest"}),
                    .fallback = std::string("priority"),
                    .help = "The order in which the jobs behind the first are tried."}},
});

}  // namespace
}  // namespace joulesim
