// The tokens of one LSF event record, read from left to right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim::lsf {

// True for a line like `"JOB_FINISH" "10.1" ...`. No line within a string can be, since quotes are doubled there.
bool starts_record(std::string_view line);

class Tokens {
 public:
  // False when the text ends within quotes. The tokens before that are there either way, as views of `record`.
  bool split(std::string_view record);

  [[nodiscard]] std::size_t left() const { return tokens_.size() - at_; }
  // Whether the tokens from `ahead` on follow `pattern`: 's' for a string in quotes, 'n' for a whole number.
  [[nodiscard]] bool match(std::string_view pattern, std::size_t ahead = 0) const;

  // These throw Damage when the tokens run out, or are of the wrong kind.
  void skip(std::size_t count);
  std::string_view word();  // As it stands, without its outer quotes.
  std::string_view text();  // With doubled quotes made single.
  std::int64_t integer(std::string_view field);
  // The length of a list that follows.
  std::size_t list_length(std::string_view field);

 private:
  struct Token {
    std::string_view text;
    bool quoted = false;
  };

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::deque<std::string> unescaped_;
};

}  // namespace joulesim::lsf
