// SimGrid's engine, of which a process can have only one at a time. The network model and the audit each own one.
#pragma once

#include <memory>
#include <mutex>
#include <simgrid/s4u/Engine.hpp>

namespace joulesim {

// Its clock does not start at zero: it goes on from where the last engine of this process left it.
class SimGridEngine {
 public:
  // Waits while another thread has an engine. Throws std::logic_error if this thread has one.
  SimGridEngine();

  simgrid::s4u::Engine* operator->() const { return engine_.get(); }

 private:
  std::unique_lock<std::recursive_mutex> turn_;
  std::unique_ptr<simgrid::s4u::Engine> engine_;
};

}  // namespace joulesim
