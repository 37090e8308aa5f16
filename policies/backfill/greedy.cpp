// Grid Engine without reservations.
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Greedy final : public Backfill {
 public:
  explicit Greedy(const Setup& setup) : free_resources_(setup.state.free_resources) {}

  void schedule(Pass& pass) override {
    while (pass.next({.room = {free_resources_.free_cores()}})) {
      if (pass.offer({}) != nullptr) pass.start();
    }
  }

 private:
  const FreeResourceIndex& free_resources_;
};

const Registration<Greedy> greedy({.name = "greedy", .help = "Whatever fits starts, so a wide job can starve."});

}  // namespace
}  // namespace joulesim
