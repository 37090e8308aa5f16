// Prepares this process for starting a child process and waiting for it.
#pragma once

#include <csignal>

namespace joulesim {

// Restores SIGCHLD's default action if it was inherited as ignored, since waitpid() could then read no exit status.
inline void keep_statuses_of_children() {
  if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace joulesim
