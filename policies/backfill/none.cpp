#include "policies/backfill/promise.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class NoBackfill final : public Backfill {
 public:
  explicit NoBackfill(const Setup& setup) : promise_(setup.state) {}

  void schedule(Pass& pass) override { start_in_order(pass); }
  std::vector<Reservation> reservations(Pass& pass) override { return promise_.to_head(pass); }

 private:
  Promise promise_;
};

const Registration<NoBackfill> none({.name = "none", .help = "Jobs start strictly in order of priority."});

}  // namespace
}  // namespace joulesim
