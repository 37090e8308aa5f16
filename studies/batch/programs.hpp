// Other programs, and words for a shell.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

struct ProgramOutput {
  bool succeeded = false;
  std::string text;  // Its standard output and error together.
};

// Without a shell. Nothing if it is not on the PATH.
std::optional<ProgramOutput> call_program(std::vector<std::string> words, const std::string& input = "/dev/null");

// One word for sh, whatever it holds. A line break becomes "$newline", which the script must define: a scheduler would
// take a line within quotes for a directive.
std::string shell_word(std::string_view text);
// At blanks outside quotes, as a shell would, but with nothing expanded. Nothing if a quote stays open.
std::optional<std::vector<std::string>> split_words(std::string_view text);

}  // namespace joulesim
