// Lets a signal handler or another thread cancel long work, in programs that must keep running after a Ctrl-C.
#pragma once

#include <atomic>
#include <exception>

namespace joulesim {

// While this flag is set, stop_if_interrupted() throws. The code that sets the flag must also clear it.
extern std::atomic<bool> interrupt_requested;

class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

inline void stop_if_interrupted() {
  if (interrupt_requested.load(std::memory_order_relaxed)) throw Interrupted();
}

}  // namespace joulesim
