// The error for input that a user can mend. Any other exception is a fault of the program or the machine.
#pragma once

#include <stdexcept>
#include <string>

namespace joulesim {

class InputError : public std::runtime_error {
 public:
  // `where` is "file", "file:line" or a flag. `cause` has no full stop; `remedy` is a sentence.
  InputError(const std::string& where, const std::string& cause, const std::string& remedy)
      : std::runtime_error((where.empty() ? "" : where + ": ") + cause + ". " + remedy) {}
  // Rebuilds an error from its complete message, for an error that was thrown in another process.
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

}  // namespace joulesim
