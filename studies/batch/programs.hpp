// Runs external programs, and quotes and splits shell words.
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

// Runs a program without a shell, with the file `input` as its stdin. Returns nothing if it is not on the PATH.
// It does not inherit the variables whose names begin with `withheld`.
std::optional<ProgramOutput> call_program(std::vector<std::string> words, const std::string& input,
                                          std::string_view withheld = {});

// Quotes any text as one word for sh. A line break becomes "$newline", which the script must define, because a
// scheduler could take a line within quotes for a directive.
std::string shell_word(std::string_view text);
// Splits at blanks outside quotes, as a shell would, but expands nothing. Returns nothing if a quote is not closed.
std::optional<std::vector<std::string>> split_words(std::string_view text);

}  // namespace joulesim
