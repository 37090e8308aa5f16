// Python's exceptions on their way into the engine.
#pragma once

#include "python/native/native.hpp"

namespace joulesim::python {

// Throws what stands for it in C++: for a policy's own exception, a Misconduct with the traceback.
[[noreturn]] void rethrow_for_engine(const py::error_already_set& error);

// The result of `call`, which runs a policy's code.
template <class Call>
auto in_python(Call call) {
  try {
    return call();
  } catch (const py::error_already_set& error) {
    rethrow_for_engine(error);
  }
}

}  // namespace joulesim::python
