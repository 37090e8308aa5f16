// The tokens of one LSF event record, read from left to right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim::lsf {

// True for a line like `"JOB_FINISH" "10.1" ...`. Text inside a string never matches, since its quotes are doubled.
bool starts_record(std::string_view line);

class Tokens {
 public:
  // Splits `record` into views of it. Returns false if it ends inside quotes; the tokens before that are still kept.
  bool split(std::string_view record);

  [[nodiscard]] std::size_t left() const { return tokens_.size() - at_; }
  // True if the tokens, after skipping `ahead`, match `pattern`: 's' for a quoted string, 'n' for an integer.
  [[nodiscard]] bool match(std::string_view pattern, std::size_t ahead = 0) const;

  // These throw Damage when the tokens run out, or are of the wrong kind.
  void skip(std::size_t count);
  std::string_view word();  // The raw token, without its outer quotes.
  std::string_view text();  // A quoted string, with its doubled quotes unescaped.
  std::int64_t integer(std::string_view field);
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
