// Runs tasks in forked processes. Each simulation needs a SimGrid engine of its own, with a clock that starts at 0.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace joulesim {

// The cores that this process may use.
std::size_t available_cores();

// `task` runs in a copy of this process, at most `workers` at a time, and `on_done` here, in no fixed order.
// The first failure stops them all and is thrown here.
void run_in_workers(std::size_t tasks, std::size_t workers, const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, std::string)>& on_done);

}  // namespace joulesim
