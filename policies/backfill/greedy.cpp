// Grid Engine without reservations.
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Greedy final : public Backfill {
 public:
  explicit Greedy(const Setup& /*setup*/) {}

  void schedule(Pass& pass) override {
    PendingJobs queue = pass.pending();
    for (const JobId job : queue.startable()) {
      if (!pass.try_start(job)) queue.skip_alike();
    }
  }
};

const Registration<Greedy> greedy({.name = "greedy", .help = "Whatever fits starts, so a wide job can starve."});

}  // namespace
}  // namespace joulesim
