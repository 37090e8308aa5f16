#include "studies/batch/programs.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "text/strings.hpp"
#include "workloads/io/children.hpp"

namespace joulesim {

std::optional<ProgramOutput> call_program(std::vector<std::string> words, const std::string& input,
                                          std::string_view withheld) {
  keep_statuses_of_children();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (withheld.empty() || !std::string_view(*variable).starts_with(withheld)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, words.front().c_str(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  ProgramOutput output;
  std::array<char, 4096> block;
  for (ssize_t count = 0; (count = read(ends[0], block.data(), block.size())) > 0 || (count < 0 && errno == EINTR);)
    output.text.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  close(ends[0]);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  int status = 0;
  output.succeeded = waitpid(process, &status, 0) == process && status == 0;
  return output;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           std::string_view("_-./=,:+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) {
    if (c == '\'') {
      word += R"('\'')";
    } else {
      c == '\n' ? word += R"('"$newline"')" : word += c;
    }
  }
  return word + "'";
}

std::optional<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  char open_quote = 0;
  bool in_word = false;
  for (const char c : text) {
    if (open_quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (open_quote == 0 ? c == '"' || c == '\'' : c == open_quote) {
      open_quote = open_quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return open_quote == 0 ? std::optional(words) : std::nullopt;
}

}  // namespace joulesim
