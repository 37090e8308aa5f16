// Starts Python within the program, for a .py plug-in. It is a library apart, so that the program needs no Python.
#include <Python.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>

namespace {

std::optional<std::thread::id> starter;  // Nothing if the program has an interpreter of its own.

// So that a plug-in's open files are flushed. On another thread, Python would wait for the one that started it.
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
    // Otherwise it takes the modules of whichever python3 comes first on the PATH.
    PyConfig_SetBytesString(&config, &config.program_name, JOULESIM_PYTHON_PROGRAM);
    const PyStatus status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status) != 0) return status.err_msg != nullptr ? status.err_msg : "it exits";
    starter = std::this_thread::get_id();
    std::atexit(finish);
  }
  // Importing `signal` takes Ctrl-C over, whenever that first happens.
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

// Empty, or why it failed.
extern "C" const char* joulesim_start_python(const char* prefix) {
  static const std::string failure = start(prefix);
  return failure.c_str();
}

// Takes or releases the lock of an interpreter that was started here.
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
