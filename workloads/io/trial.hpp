// For libraries that crash on damaged input, in too many ways to check for.
#pragma once

#include <functional>

namespace joulesim {

// Runs `task` in a silent copy of this process, so that it has no effect here. False if no copy can be made or awaited.
[[nodiscard]] bool would_crash(const std::function<void()>& task);

}  // namespace joulesim
