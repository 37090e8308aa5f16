// No backfill.
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class NoBackfill final : public Backfill {
 public:
  explicit NoBackfill(const Setup& /*setup*/) {}

  void schedule(Pass& pass) override { start_in_order(pass); }
};

const Registration<NoBackfill> none({.name = "none", .help = "Jobs start strictly in order of priority."});

}  // namespace
}  // namespace joulesim
