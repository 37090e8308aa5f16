#include "studies/workers.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <list>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/available_cores.hpp"
#include "base/interrupt.hpp"
#include "policies/plugin_checks/crash_context.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"
#include "workloads/io/children.hpp"

namespace joulesim {
namespace {

// A worker's exit status, which says how to read its output. 0 is not used, since a plug-in might call exit(0).
enum class Answer : std::uint8_t { result = 69, bad_input = 70, out_of_memory = 71, failure = 72 };

// SIGTERM is blocked while a worker writes a file, whereas SIGKILL would leave a partial file behind.
constexpr int stop_signal = SIGTERM;

[[noreturn]] void fail_call(const char* what) { throw std::system_error(errno, std::generic_category(), what); }

std::pair<Answer, std::string> attempt(const std::function<std::string()>& task) {
  try {
    return {Answer::result, task()};
  } catch (const InputError& error) {
    return {Answer::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {Answer::out_of_memory, ""};
  } catch (const std::exception& error) {
    return {Answer::failure, error.what()};
  }
}

// The worker's main function. It never returns, so that it runs none of the parent's destructors or buffer flushes.
[[noreturn]] void serve(int pipe, const std::function<std::string()>& task) {
  std::signal(stop_signal, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, stop_signal);
  exit_on_plugin_crash(pipe, "", static_cast<int>(Answer::failure));
  fork_hooks().in_child();
  const auto [answer, bytes] = attempt(task);
  fork_hooks().before_exit();
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t written = write(pipe, left.data(), left.size());
    if (written < 0 && errno != EINTR) _exit(static_cast<int>(Answer::failure));
    left.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  _exit(static_cast<int>(answer));
}

class Worker {
 public:
  Worker(std::size_t number, const std::function<std::string(std::size_t)>& task) : number_(number) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) fail_call("cannot open a pipe to a worker");
    fork_hooks().before();
    process_ = fork();
    if (process_ == 0) {
      close(ends[0]);
      serve(ends[1], [&] { return task(number); });
    }
    fork_hooks().in_parent();
    close(ends[1]);
    if (process_ < 0) {
      close(ends[0]);
      fail_call("cannot start a worker");
    }
    pipe_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(pipe_);
    if (process_ < 0) return;
    kill(process_, stop_signal);
    waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] pollfd watch() const { return {pipe_, POLLIN, 0}; }

  // Reads from the worker's pipe. Returns false at the end of the output.
  bool listen() {
    std::array<char, 1U << 16U> block;
    const ssize_t count = read(pipe_, block.data(), block.size());
    if (count < 0 && errno != EINTR) fail_call("cannot read from a worker");
    bytes_.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return count != 0;
  }

  std::string finish() {
    int status = 0;
    if (waitpid(std::exchange(process_, -1), &status, 0) < 0) fail_call("cannot wait for a worker");
    if (WIFSIGNALED(status)) {
      throw std::runtime_error(
          fmt::format("a worker was ended by signal {}. If memory ran out, try fewer --workers.", WTERMSIG(status)));
    }
    const auto answer = static_cast<Answer>(WEXITSTATUS(status));
    if (answer == Answer::result) return std::move(bytes_);
    if (answer == Answer::bad_input) throw InputError(bytes_);
    if (answer == Answer::out_of_memory) throw std::bad_alloc();
    if (answer == Answer::failure && !bytes_.empty()) throw std::runtime_error(std::string(trim(bytes_)));
    throw std::runtime_error(fmt::format("a worker exited with status {} before its run ended", WEXITSTATUS(status)));
  }

 private:
  std::size_t number_;
  pid_t process_ = -1;
  int pipe_ = -1;
  std::string bytes_;
};

// Returns nothing if the worker failed.
std::optional<std::string> answer_of(Worker& worker,
                                     const std::function<void(std::size_t, const std::exception&)>& on_failure) {
  try {
    return worker.finish();
  } catch (const std::exception& error) {
    if (!on_failure) throw;
    on_failure(worker.number(), error);
    return std::nullopt;
  }
}

}  // namespace

ForkHooks& fork_hooks() {
  static ForkHooks hooks;
  return hooks;
}

void run_in_workers(std::size_t tasks, std::size_t workers, const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, std::string)>& on_done,
                    const std::function<void(std::size_t, const std::exception&)>& on_failure) {
  if (workers == 0) workers = available_cores();
  keep_statuses_of_children();
  std::list<Worker> running;
  for (std::size_t next = 0; next < tasks || !running.empty();) {
    while (next < tasks && running.size() < workers) running.emplace_back(next++, task);
    std::vector<pollfd> pipes(running.size());
    std::ranges::transform(running, pipes.begin(), &Worker::watch);
    constexpr int milliseconds_between_looks = 200;  // A signal may go to another thread.
    if (poll(pipes.data(), pipes.size(), milliseconds_between_looks) < 0 && errno != EINTR)
      fail_call("cannot watch the workers");
    stop_if_interrupted();
    auto worker = running.begin();
    for (const pollfd& watched : pipes) {
      const auto current = worker++;
      if (watched.revents == 0 || current->listen()) continue;
      if (auto bytes = answer_of(*current, on_failure)) on_done(current->number(), std::move(*bytes));
      running.erase(current);
    }
  }
}

}  // namespace joulesim
