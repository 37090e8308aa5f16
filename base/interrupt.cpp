#include "base/interrupt.hpp"

namespace joulesim {

std::atomic<bool> interrupt_requested;

}  // namespace joulesim
