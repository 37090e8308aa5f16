// Machine code from outside: a C++ plug-in, and the Python interpreter. Both stay for the rest of the process.
#pragma once

#include <string>

namespace joulesim {

// Throws InputError, before any of its code runs, unless it was built against this joulesim's headers.
void open_shared_object(const std::string& path);
// Has Python import the package joulesim. `plugin` is for messages. Throws InputError.
void start_python(const std::string& plugin);

// The thread that starts Python has its lock. Where other threads may follow, each needs one of these to run a policy.
class PythonTurn {
 public:
  PythonTurn();
  PythonTurn(const PythonTurn&) = delete;
  PythonTurn& operator=(const PythonTurn&) = delete;
  ~PythonTurn();
};

}  // namespace joulesim
