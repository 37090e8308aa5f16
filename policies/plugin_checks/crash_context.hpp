// Reports which plug-in was running when the process crashed, which a bare "Segmentation fault" does not.
#pragma once

#include <string>
#include <utility>

namespace joulesim {

// By default the message goes to standard error, and the signal then takes its course. After this call, the message
// goes to `descriptor` behind `prefix`, and the process exits with `status`.
void exit_on_plugin_crash(int descriptor, const char* prefix, int status);

// Names a piece of external code for crash messages, such as 'plug-in /site/lib.so'.
class CrashContext {
 public:
  explicit CrashContext(std::string name);

  // While a Scope exists, a crash in this thread is attributed to its CrashContext.
  class Scope {
   public:
    explicit Scope(const CrashContext& crash_context) : outer_(std::exchange(running(), crash_context.name_.c_str())) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { running() = outer_; }

   private:
    const char* outer_;
  };

  // The name of the CrashContext whose code this thread is running, or null.
  static const char*& running();

 private:
  std::string name_;
};

}  // namespace joulesim
