#include "sim/simgrid/clock.hpp"

#include <xbt/log.h>

#include <array>
#include <csignal>
#include <mutex>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <stdexcept>

// EngineImpl::now_, which SimGrid exports but does not declare. A later engine would inherit it, and round otherwise.
extern double simgrid_now asm("_ZN7simgrid6kernel10EngineImpl4now_E");

namespace joulesim {
namespace {

std::size_t followers = 0;  // Of the one engine.

// Max-min fairness, without the corrections that SimGrid makes for TCP.
void share_links_plainly() {
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "maxmin/precision:1e-10"}) {
    simgrid::s4u::Engine::set_config(setting);
  }
}

// An engine would print to stderr and take over these signals for good.
std::unique_ptr<simgrid::s4u::Engine> make_quiet_engine() {
  if (simgrid::s4u::Engine::has_instance()) throw std::logic_error("only one simulation can exist at a time");
  constexpr std::array signals{SIGINT, SIGSEGV, SIGBUS};
  std::array<struct sigaction, signals.size()> handlers{};
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &handlers[i]);
  simgrid_now = 0;
  xbt_log_control_set("root.threshold:critical");
  auto engine = std::make_unique<simgrid::s4u::Engine>("joulesim");  // Not argv, where it would look for --cfg.
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &handlers[i], nullptr);
  static std::once_flag configured;  // Later engines keep the settings, and abort if they are made again.
  std::call_once(configured, share_links_plainly);
  simgrid::s4u::create_empty_zone("cluster");  // It cannot run without a root zone.
  return engine;
}

}  // namespace

Clock::Follower::Follower() { ++followers; }
Clock::Follower::~Follower() { --followers; }

Clock::Clock(Time origin) : engine_(make_quiet_engine()), origin_(origin) {}

Clock::~Clock() = default;

void Clock::advance_to(Time time) {
  if (followers == 0) return;
  // run_until aborts on a date that is not ahead of its clock.
  if (const double date = date_of(time); date > simgrid::s4u::Engine::get_clock()) engine_->run_until(date);
}

}  // namespace joulesim
