// Runs tasks in forked processes. A process can have only one SimGrid engine at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace joulesim {

struct Effort {
  std::size_t workers = 0;                  // 0: all cores.
  std::function<void(double)> on_progress;  // Hears the share of runs that are done.
};

// `task` runs in a copy of this process, at most `workers` at a time, and `on_done` here, in no fixed order.
// `on_failure` hears a task's number and exception. Without it, the first failure stops them all and is thrown here.
void run_in_workers(std::size_t tasks, std::size_t workers, const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, std::string)>& on_done,
                    const std::function<void(std::size_t, const std::exception&)>& on_failure = {});

}  // namespace joulesim
