// Starts an embedded Python for a .py plug-in. This is a separate library, so that the program itself needs no Python.
#include <Python.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>

namespace {

std::optional<std::thread::id> starter;  // The thread that started Python. Unset if Python was already running.

// Finalizes Python, to flush a plug-in's open files. On another thread, Python would wait for the starting thread.
void finish() {
  if (starter != std::this_thread::get_id()) return;
  PyGILState_Ensure();
  Py_FinalizeEx();
}

std::string pending_error() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject* text = value != nullptr ? PyObject_Str(value) : nullptr;
  const char* bytes = text != nullptr ? PyUnicode_AsUTF8(text) : nullptr;
  return bytes != nullptr ? bytes : "for no known reason";
}

std::string start(const std::string& prefix) {
  if (Py_IsInitialized() == 0) {
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    // Without this, Python would use the modules of whichever python3 comes first on the PATH.
    PyConfig_SetBytesString(&config, &config.program_name, JOULESIM_PYTHON_PROGRAM);
    const PyStatus status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status) != 0) return status.err_msg != nullptr ? status.err_msg : "it exits";
    starter = std::this_thread::get_id();
    std::atexit(finish);
  }
  // The first import of `signal` installs Python's Ctrl-C handler, so import it now and restore the program's handler.
  struct sigaction own{};
  sigaction(SIGINT, nullptr, &own);
  PyObject* folder = PyUnicode_DecodeFSDefault((prefix + "/" JOULESIM_PYTHON_FOLDER).c_str());
  const bool imported = PyImport_ImportModule("signal") != nullptr && folder != nullptr &&
                        PyList_Insert(PySys_GetObject("path"), 0, folder) == 0 &&
                        PyImport_ImportModule("joulesim") != nullptr;
  sigaction(SIGINT, &own, nullptr);
  if (!imported) return pending_error();
  PySys_SetObject("stdout", PySys_GetObject("stderr"));  // Standard output is for results.
  return "";
}

}  // namespace

// Returns an empty string on success, and otherwise the reason for the failure.
extern "C" const char* joulesim_start_python(const char* prefix) {
  static const std::string failure = start(prefix);
  return failure.c_str();
}

// Takes or releases the GIL, if the interpreter was started here.
extern "C" void joulesim_hold_python(bool held) {
  static std::optional<PyGILState_STATE> before;
  if (!starter) return;
  if (held) {
    before = PyGILState_Ensure();
  } else if (before) {
    PyGILState_Release(*before);
  } else {
    PyEval_SaveThread();
  }
}
