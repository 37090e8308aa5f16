// Loads external machine code: C++ plug-ins and the Python interpreter. Neither is ever unloaded.
#pragma once

#include <string>

namespace joulesim {

// Throws InputError, before any code in the file runs, unless the file was built against this joulesim's headers.
void open_shared_object(const std::string& path);
// Starts Python and imports the joulesim package. `plugin` names the file in messages. Throws InputError.
void start_python(const std::string& plugin);

// Holds Python's GIL, which the starting thread has at first. With several threads, each needs one to run a policy.
class PythonTurn {
 public:
  PythonTurn();
  PythonTurn(const PythonTurn&) = delete;
  PythonTurn& operator=(const PythonTurn&) = delete;
  ~PythonTurn();
};

}  // namespace joulesim
