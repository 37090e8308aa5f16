#include "policies/plugin_checks/crash_context.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>

namespace joulesim {
namespace {

struct Fatal {
  int signal;
  const char* words;
  struct sigaction before{};
};

std::array fatal_signals{Fatal{SIGSEGV, "a segmentation fault"}, Fatal{SIGBUS, "a bus error"},
                         Fatal{SIGFPE, "an arithmetic fault"}, Fatal{SIGILL, "an illegal instruction"},
                         Fatal{SIGABRT, "an abort"}};

struct {
  int descriptor = STDERR_FILENO;
  const char* prefix = "joulesim: ";
  std::optional<int> status;
} report;

// It calls only what is safe in a signal handler.
void on_crash(int signal) {
  const Fatal& fatal = *std::ranges::find(fatal_signals, signal, &Fatal::signal);
  if (const char* crash_context = CrashContext::running()) {
    for (const char* piece : {report.prefix, crash_context, " crashed with ", fatal.words,
                              ". Mend it: a debugger such as gdb shows where it crashes.\n"})
      std::ignore = write(report.descriptor, piece, std::strlen(piece));
    if (report.status) _exit(*report.status);
  }
  sigaction(signal, &fatal.before, nullptr);
  std::raise(signal);
}

bool install_handlers() {
  // Endless recursion leaves no room on the usual stack.
  static std::array<char, 1U << 16U> spare_stack;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK;
  for (Fatal& fatal : fatal_signals) sigaction(fatal.signal, &action, &fatal.before);
  return true;
}

}  // namespace

void exit_on_plugin_crash(int descriptor, const char* prefix, int status) { report = {descriptor, prefix, status}; }

CrashContext::CrashContext(std::string name) : name_(std::move(name)) {
  [[maybe_unused]] static const bool installed = install_handlers();
}

const char*& CrashContext::running() {
  thread_local const char* name = nullptr;
  return name;
}

}  // namespace joulesim
