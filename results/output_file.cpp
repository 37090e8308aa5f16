#include "results/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "models/text/error.hpp"
#include "models/text/strings.hpp"
#include "results/stored_run.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;

void check_call(int status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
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

OutputFile::Kind OutputFile::results(std::string option) {
  return {"results file", std::move(option),
          [](const std::string& file) { return names_results(file) || file.ends_with(".hdf5"); }};
}

OutputFile::Kind OutputFile::text(std::string noun, std::string option, std::string opening,
                                  std::vector<std::string> extensions) {
  return {std::move(noun), std::move(option),
          [opening = std::move(opening), extensions = std::move(extensions)](const std::string& file) {
            std::string first(opening.size(), '\0');
            std::ifstream(file, std::ios::binary).read(first.data(), std::ssize(first));
            return (!opening.empty() && first == opening) ||
                   std::ranges::count(extensions, to_lower(fs::path(file).extension().string())) > 0;
          }};
}

void OutputFile::fail_to_write(const std::error_code& error) const {
  throw InputError(path_, "cannot be written: " + error.message(), "Choose another place with " + kind_.option + ".");
}

OutputFile::OutputFile(std::string path, std::span<const std::string> inputs, Kind kind)
    : kind_(std::move(kind)), path_(std::move(path)) {
  if (path_ == "-") {
    throw InputError(kind_.option, "cannot be standard output",
                     kind_.noun == "results file" ? "Name a file. --json prints the summary." : "Name a file.");
  }
  const std::string another = "Name another file with " + kind_.option + ".";
  try {
    target_ = fs::weakly_canonical(fs::absolute(path_));
    const auto is_target = [&](const std::string& input) {
      std::error_code no_such_input;
      return fs::weakly_canonical(fs::absolute(input), no_such_input) == target_;
    };
    if (std::ranges::any_of(inputs, is_target)) {
      throw InputError(path_, "is an input of this run", another);
    }
    if (fs::exists(target_) || !fs::path(target_).has_filename()) {
      if (!fs::is_regular_file(target_))
        throw InputError(path_, "is not a regular file", "Name a file with " + kind_.option + ".");
      if (!fs::is_empty(target_) && !kind_.may_replace(target_))
        throw InputError(path_, "exists, and is no " + kind_.noun, another);
      check_call(access(target_.c_str(), W_OK));
    }
    Scratch(target_).create();
  } catch (const std::system_error& error) {
    fail_to_write(error.code());
  }
}

void OutputFile::write(const std::function<void(const std::string&)>& fill) const {
  try {
    Scratch scratch(target_);
    fill(scratch.create());
    scratch.rename_to(target_);
  } catch (const std::system_error& error) {
    fail_to_write(error.code());
  }
}

void OutputFile::write_stream(const std::function<void(std::FILE*)>& fill) const {
  write([&](const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
    check_call(file ? 0 : -1);
    fill(file.get());
    check_call(std::fflush(file.get()) == 0 && std::ferror(file.get()) == 0 ? 0 : -1);
  });
}

void OutputFile::write_text(std::string_view text) const {
  write_stream([&](std::FILE* file) { std::fwrite(text.data(), 1, text.size(), file); });
}

}  // namespace joulesim
