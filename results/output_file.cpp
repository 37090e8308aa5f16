#include "results/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

#include "models/text/error.hpp"
#include "results/stored_run.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& path, const std::error_code& error) {
  throw InputError(path, "cannot be written: " + error.message(), "Choose another place with -o.");
}

void check_call(int status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
}

// So that a slip such as `run -o accounting*` destroys nothing.
bool may_be_results(const fs::path& file) {
  return is_hdf5_file(file) || file.extension() == ".h5" || file.extension() == ".hdf5" || fs::is_empty(file);
}

// An empty file that is gone again unless it was renamed. Ctrl-C and the like wait until then.
class Scratch {
 public:
  explicit Scratch(const fs::path& target)
      : path_(target.parent_path() / fmt::format(".joulesim-{}-{:08x}.tmp", getpid(), std::random_device()())) {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &signals_before_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (descriptor_ >= 0) {
      close(descriptor_);
      unlink(path_.c_str());
    }
    pthread_sigmask(SIG_SETMASK, &signals_before_, nullptr);
  }

  const fs::path& create() {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check_call(descriptor_);
    return path_;
  }

  void rename_to(const fs::path& target) const {
    check_call(descriptor_ >= 0 ? fsync(descriptor_) : 0);
    fs::rename(path_, target);
  }

 private:
  fs::path path_;
  int descriptor_ = -1;
  sigset_t signals_before_{};
};

}  // namespace

OutputFile::OutputFile(std::string path, std::span<const std::string> inputs) : path_(std::move(path)) {
  if (path_ == "-") throw InputError("-o", "cannot be standard output", "Name a file. --json prints the summary.");
  try {
    target_ = fs::weakly_canonical(fs::absolute(path_));
    const auto is_target = [&](const std::string& input) {
      std::error_code no_such_input;
      return fs::weakly_canonical(fs::absolute(input), no_such_input) == target_;
    };
    if (std::ranges::any_of(inputs, is_target)) {
      throw InputError(path_, "is an input of this run", "Name another file with -o.");
    }
    if (fs::exists(target_) || !fs::path(target_).has_filename()) {
      if (!fs::is_regular_file(target_)) throw InputError(path_, "is not a regular file", "Name a file with -o.");
      if (!may_be_results(target_))
        throw InputError(path_, "exists, and is no results file", "Name another file with -o.");
      check_call(access(target_.c_str(), W_OK));
    }
    Scratch(target_).create();
  } catch (const std::system_error& error) {
    fail_to_write(path_, error.code());
  }
}

void OutputFile::write(const std::function<void(const std::string&)>& fill) const {
  try {
    Scratch scratch(target_);
    fill(scratch.create());
    scratch.rename_to(target_);
  } catch (const std::system_error& error) {
    fail_to_write(path_, error.code());
  }
}

}  // namespace joulesim
