#include "workloads/io/trial.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "workloads/io/children.hpp"

namespace joulesim {
namespace {

// A crash leaves no message and no core file.
[[noreturn]] void try_out(const std::function<void()>& task) noexcept {
  close(STDERR_FILENO);
  for (const int fault : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) std::signal(fault, [](int) { _exit(EXIT_FAILURE); });
  task();
  _exit(EXIT_SUCCESS);
}

}  // namespace

bool would_crash(const std::function<void()>& task) {
  keep_statuses_of_children();
  const pid_t copy = fork();
  if (copy < 0) return false;
  if (copy == 0) try_out(task);
  int status = 0;
  while (waitpid(copy, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return status != 0;
}

}  // namespace joulesim
