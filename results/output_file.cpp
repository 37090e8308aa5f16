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

#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;

void check_call(int status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
}

// A temporary file, which the destructor removes unless it was renamed. SIGINT, SIGTERM and SIGHUP wait until then.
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

// True for the extension of a well-known file format, which other programs expect the content to match.
bool names_a_format(std::string_view extension) {
  static const auto known = split(
      ".bz2 .csv .db .doc .docx .eps .feather .gif .gz .h5 .hdf5 .htm .html .ipynb .jpeg .jpg .json .jsonl .md .ndjson "
      ".odp .ods .odt .parquet .pdf .png .ppt .pptx .ps .rst .rtf .sqlite .svg .swf .tex .toml .tsv .txt .xls .xlsx "
      ".xml .xz .yaml .yml .zip .zst",
      " ");
  return std::ranges::count(known, extension) > 0;
}

}  // namespace

std::string opening_of(const std::string& path, std::size_t size) {
  std::string text(size, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
  return text;
}

std::string first_line_of(const std::string& path) {
  constexpr std::size_t longest = 1 << 16;
  const std::string text = opening_of(path, longest);
  return text.substr(0, text.find('\n'));
}

void OutputFile::fail_to_write(const std::error_code& error) const {
  throw InputError(path(), "cannot be written: " + error.message(),
                   "Choose another place with " + destination_.option + ".");
}

void OutputFile::refuse_other_kind() const {
  throw InputError(path(), "exists, and is no " + kind_.noun,
                   fmt::format("Name another file with {}, or add {} to replace it.", destination_.option,
                               destination_.force_option));
}

void OutputFile::check_extension() const {
  const std::string extension = to_lower(fs::path(path()).extension().string());
  if (kind_.extensions.empty() || !names_a_format(extension) || std::ranges::count(kind_.extensions, extension) > 0)
    return;
  throw InputError(path(), fmt::format("is named as a {} file, which it would not be", extension),
                   fmt::format("End the name in {}.", kind_.extensions.front()));
}

bool OutputFile::would_replace_content() const {
  return !destination_.force && fs::exists(target_) && !fs::is_empty(target_);
}

OutputFile::OutputFile(Destination destination, FileKind kind, std::span<const std::string> inputs)
    : destination_(std::move(destination)), kind_(std::move(kind)) {
  const std::string& option = destination_.option;
  if (path() == "-") {
    throw InputError(option, "cannot be standard output",
                     kind_.noun == "results file" ? "Name a file. --json prints the summary." : "Name a file.");
  }
  try {
    target_ = fs::weakly_canonical(fs::absolute(path()));
    const auto is_target = [&](const std::string& input) {
      std::error_code no_such_input;
      return fs::weakly_canonical(fs::absolute(input), no_such_input) == target_;
    };
    if (std::ranges::any_of(inputs, is_target))
      throw InputError(path(), "is an input of this run", "Name another file with " + option + ".");
    if (fs::exists(target_) || !fs::path(target_).has_filename()) {
      if (!fs::is_regular_file(target_))
        throw InputError(path(), "is not a regular file", "Name a file with " + option + ".");
      check_call(access(target_.c_str(), W_OK));
    }
    check_extension();
    if (would_replace_content() && kind_.recognizes && !kind_.recognizes(target_)) refuse_other_kind();
    Scratch(target_).create();
  } catch (const std::system_error& error) {
    fail_to_write(error.code());
  }
}

void OutputFile::write(const std::function<void(const std::string&)>& fill) const {
  try {
    Scratch scratch(target_);
    const std::string written = scratch.create();
    fill(written);
    if (kind_.matches && would_replace_content() && !kind_.matches(target_, written)) refuse_other_kind();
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
