// Steps through a request string, and says at which character it goes wrong.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace joulesim {

// Blanks between tokens are skipped, and words match in any case. Whatever fails throws Damage.
class Cursor {
 public:
  // `remedy` is a literal.
  Cursor(std::string_view field, std::string_view text, std::string_view remedy)
      : field_(field), text_(text), remedy_(remedy) {}

  [[nodiscard]] bool at_end();
  // Each of these moves on only if the token is there.
  bool accept(char sign);
  bool accept(std::string_view wanted);
  void expect(char sign);
  void expect_end(std::string_view expected);
  // The place of the word among them.
  std::size_t one_of(std::initializer_list<std::string_view> words);
  bool yes_or_no();
  std::int32_t number(std::int32_t least);
  // Up to the first of `stops`. Not empty.
  std::string_view text_until(std::string_view stops, std::string_view expected);

  // These point at the last token that was looked at.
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
