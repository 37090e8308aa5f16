#include "sim/simgrid/module/engine.hpp"

#include <xbt/log.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "sim/simgrid/module/versions.hpp"

namespace joulesim {
namespace {

std::recursive_mutex one_engine;

// Max-min fairness, without the corrections that SimGrid makes for TCP.
void share_links_plainly() {
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", solver_precision_setting}) {
    s4u::Engine::set_config(setting);
  }
}

}  // namespace

// Left alone, an engine would print to stderr and take over these signals for good.
SimGridEngine::SimGridEngine() : turn_(one_engine) {
  if (s4u::Engine::has_instance()) throw std::logic_error("a thread can simulate only one network at a time");
  constexpr std::array signals{SIGINT, SIGSEGV, SIGBUS};
  std::array<struct sigaction, signals.size()> handlers{};
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &handlers[i]);
  xbt_log_control_set("root.threshold:critical");
  engine_ = std::make_unique<s4u::Engine>("joulesim");  // Not argv, where it would look for --cfg.
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &handlers[i], nullptr);
  static std::once_flag configured;  // Later engines keep the settings, and abort if they are made again.
  std::call_once(configured, share_links_plainly);
  make_root_zone();
}

}  // namespace joulesim
