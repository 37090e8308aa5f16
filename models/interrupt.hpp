// Stops long work from a signal handler or another thread, for programs that must outlive a Ctrl-C.
#pragma once

#include <atomic>
#include <exception>

namespace joulesim {

// Whoever sets it also clears it.
extern std::atomic<bool> interrupt_requested;

class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

inline void stop_if_interrupted() {
  if (interrupt_requested.load(std::memory_order_relaxed)) throw Interrupted();
}

}  // namespace joulesim
