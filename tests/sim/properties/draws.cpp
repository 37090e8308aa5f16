#include "tests/sim/properties/draws.hpp"

#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cmath>
#include <cstdlib>
#include <sstream>

namespace joulesim {

int draw(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }

bool one_in(int cases) { return draw(1, cases) == cases; }

void for_many_cases(std::size_t cases, const std::function<void()>& property) {
  rc::detail::TestParams parameters{.seed = 1, .maxSuccess = static_cast<int>(cases)};
  if (std::getenv("RC_PARAMS") != nullptr) parameters = rc::detail::configuration().testParams;
  rc::detail::TestListenerAdapter silence;
  auto result = rc::detail::checkProperty(rc::detail::toProperty([&] { property(); }), {}, parameters, silence, {});
  if (result.is<rc::detail::SuccessResult>()) return;
  if (rc::detail::FailureResult failure; result.match(failure)) {
    failure.counterExample.clear();  // These are only raw draws. The log shows the case built from them.
    result = failure;
  }
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  ADD_FAILURE() << message.str();
}

bool is_close(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b) + 1e-6; }

}  // namespace joulesim
