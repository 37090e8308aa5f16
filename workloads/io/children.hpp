// What must hold before this process starts another and waits for it.
#pragma once

#include <csignal>

namespace joulesim {

// If SIGCHLD was inherited as ignored, no child's status can be read.
inline void keep_statuses_of_children() {
  if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace joulesim
