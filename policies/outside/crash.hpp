// Says whose code was running when the process crashed, which a bare "Segmentation fault" does not.
#pragma once

#include <string>
#include <utility>

namespace joulesim {

// By default the message goes to standard error, and the signal then takes its course. After this call, the message
// goes to `descriptor` behind `prefix`, and the process exits with `status`.
void exit_on_plugin_crash(int descriptor, const char* prefix, int status);

// Code from outside, such as 'plug-in /site/lib.so'.
class Suspect {
 public:
  explicit Suspect(std::string name);

  // While it exists, a crash of this thread is laid to the suspect.
  class Scope {
   public:
    explicit Scope(const Suspect& suspect) : outer_(std::exchange(running(), suspect.name_.c_str())) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { running() = outer_; }

   private:
    const char* outer_;
  };

  // The name of the one whose code this thread runs, or null.
  static const char*& running();

 private:
  std::string name_;
};

}  // namespace joulesim
