// EASY backfill (Lifka 1995; Mu'alem and Feitelson 2001).
#include <algorithm>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Easy final : public Backfill {
 public:
  explicit Easy(const Setup& setup) : state_(setup.state), shortest_first_(setup["order"].as_text() == "shortest") {}

  void schedule(Pass& pass) override {
    PendingJobs queue = pass.pending();
    const auto head = start_in_order(pass, queue);
    if (!head) return;
    pass.reserve_flexibly(*head);
    shortest_first_ ? start_shortest_first(pass, queue) : start_all_that_fit(pass, queue);
  }

  std::vector<Reservation> reservations(Pass& pass) override { return reservation_of_head(pass); }

 private:
  // SJBF (Tsafrir, Etzion and Feitelson 2007). One candidate stands for a series of equivalent jobs.
  void start_shortest_first(Pass& pass, PendingJobs& queue) const {
    std::vector<JobId> candidates;
    for (const JobId job : queue.startable()) {
      candidates.push_back(job);
      queue.skip_alike();
    }
    std::ranges::stable_sort(candidates, {}, [&](JobId job) { return state_.estimate(job); });
    for (const JobId first : candidates) {
      for (JobId job = first; state_.alike(job, first) && pass.try_start(job);) {
        if (!state_.has_submitted(++job)) break;
      }
    }
  }

  const State& state_;
  bool shortest_first_;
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
