// Grid Engine without reservations.
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Greedy final : public Backfill {
 public:
  explicit Greedy(const Setup& setup) : vacancy_(setup.state.vacancy) {}

  void schedule(Pass& pass) override {
    while (pass.next({.room = {vacancy_.free_cores()}})) {
      if (pass.offer({}) != nullptr) pass.start();
    }
  }

 private:
  const Vacancy& vacancy_;
};

const Registration<Greedy> greedy({.name = "greedy", .help = "Whatever fits starts, so a wide job can starve."});

}  // namespace
}  // namespace joulesim
