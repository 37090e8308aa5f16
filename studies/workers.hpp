// Runs tasks in forked processes, so that networks and Python policies run in parallel and a crash loses only one task.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace joulesim {

// Callbacks around the fork() of a worker process, which an embedded Python interpreter needs.
struct ForkHooks {
  void (*before)() = [] {};
  void (*in_parent)() = [] {};
  void (*in_child)() = [] {};
  void (*before_exit)() = [] {};  // Runs in the worker, which then exits without flushing any buffers.
};

ForkHooks& fork_hooks();

struct ParallelOptions {
  std::size_t workers = 0;                  // The number of processes at a time. 0 means one for each core.
  std::function<void(double)> on_progress;  // Receives the share of runs that are done.
};

// Each task(N) runs in a fork, at most `workers` at a time. `on_done` gets N and the result here, in no fixed order.
// `on_failure` gets N and the exception. Without `on_failure`, the first failure stops all workers and is thrown here.
void run_in_workers(std::size_t tasks, std::size_t workers, const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, std::string)>& on_done,
                    const std::function<void(std::size_t, const std::exception&)>& on_failure = {});

}  // namespace joulesim
