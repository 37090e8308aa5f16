// A tokenizer for request strings, whose errors give the position of the offending character.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace joulesim {

// Blanks between tokens are skipped, and words match in any case. Whatever fails throws Damage.
class Cursor {
 public:
  // `field` names the string in error messages. `remedy` is the advice given there, and must be a string literal.
  Cursor(std::string_view field, std::string_view text, std::string_view remedy)
      : field_(field), text_(text), remedy_(remedy) {}

  [[nodiscard]] bool at_end();
  // accept() consumes the next token and returns true if it matches. Otherwise it consumes nothing.
  bool accept(char sign);
  bool accept(std::string_view wanted);
  void expect(char sign);
  void expect_end(std::string_view expected);
  // Consumes one of `words`, and returns its index.
  std::size_t one_of(std::initializer_list<std::string_view> words);
  bool yes_or_no();
  std::int32_t number(std::int32_t least);
  // Consumes the text before the first character that is in `stops`. Fails if that text is empty.
  std::string_view text_until(std::string_view stops, std::string_view expected);

  // These throw Damage with the position of the last token examined.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

 private:
  void begin_token();
  [[nodiscard]] std::string_view word() const;

  std::string_view field_;
  std::string_view text_;
  std::string_view remedy_;
  std::size_t at_ = 0;
  std::size_t token_ = 0;
};

}  // namespace joulesim
