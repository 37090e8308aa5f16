// For an interpreter in this process, which must be told when it is copied into a worker.
#pragma once

namespace joulesim {

struct ForkHooks {
  void (*before)() = [] {};
  void (*in_parent)() = [] {};
  void (*in_child)() = [] {};
  void (*before_exit)() = [] {};  // Of the worker, which flushes no buffers.
};

ForkHooks& fork_hooks();

}  // namespace joulesim
