// Delivers a simulation's events to all listeners, in the order in which they were added.
#pragma once

#include <vector>

#include "policies/listener.hpp"

namespace joulesim {

class Listeners {
 public:
  void add(Listener& listener) { listeners_.push_back(&listener); }

  template <class Parameter, class Subject>
  void tell(void (Listener::*event)(Parameter), const Subject& subject) const {
    for (Listener* listener : listeners_) (listener->*event)(subject);
  }

 private:
  std::vector<Listener*> listeners_;
};

}  // namespace joulesim
