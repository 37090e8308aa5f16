#include "policies/registry.hpp"

namespace joulesim {
namespace {

class NeverSleep final : public Sleep {
 public:
  explicit NeverSleep(const Setup& /*setup*/) {}

  void begin(Control& /*control*/) override {}  // Hosts start awake.
};

const Registration<NeverSleep> never_sleep_policy({.name = "never", .help = "Every host stays on."});

}  // namespace
}  // namespace joulesim
