#include "workloads/requests/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/parse.hpp"
#include "workloads/job_draft.hpp"

namespace joulesim {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

void Cursor::begin_token() {
  while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
  token_ = at_;
}

std::string_view Cursor::word() const {
  std::size_t end = at_;
  while (end < text_.size() && (text_[end] == '_' || (lower(text_[end]) >= 'a' && lower(text_[end]) <= 'z'))) ++end;
  return text_.substr(at_, end - at_);
}

bool Cursor::at_end() {
  begin_token();
  return at_ == text_.size();
}

bool Cursor::accept(char sign) {
  if (at_end() || text_[at_] != sign) return false;
  ++at_;
  return true;
}

bool Cursor::accept(std::string_view wanted) {
  begin_token();
  if (!std::ranges::equal(word(), wanted, {}, lower)) return false;
  at_ += wanted.size();
  return true;
}

void Cursor::expect(char sign) {
  if (!accept(sign)) fail_expecting(fmt::format("'{}'", sign));
}

void Cursor::expect_end(std::string_view expected) {
  if (!at_end()) fail_expecting(expected);
}

std::size_t Cursor::one_of(std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find_if(words, [&](std::string_view any) { return accept(any); });
  if (found == words.end()) {
    fail_expecting(fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), *(words.end() - 1)));
  }
  return static_cast<std::size_t>(found - words.begin());
}

bool Cursor::yes_or_no() { return !accept("n") && (accept("y") || one_of({"yes", "no"}) == 0); }

std::int32_t Cursor::number(std::int32_t least) {
  constexpr std::int32_t largest_number = 1'000'000;
  begin_token();
  while (at_ < text_.size() && (is_digit(text_[at_]) || text_[at_] == '.')) ++at_;
  const auto value = parse_integer(text_.substr(token_, at_ - token_));
  if (!value || *value < least || *value > largest_number) {
    fail_expecting(fmt::format("a whole number from {} to {}", least, largest_number));
  }
  return static_cast<std::int32_t>(*value);
}

std::string_view Cursor::text_until(std::string_view stops, std::string_view expected) {
  begin_token();
  at_ = std::min(text_.find_first_of(stops, at_), text_.size());
  if (at_ == token_) fail_expecting(expected);
  return trim(text_.substr(token_, at_ - token_));
}

void Cursor::fail(std::string_view cause) const {
  const std::string where =
      token_ < text_.size() ? "where " + quote(text_.substr(token_)) + " begins" : "where it ends";
  throw Damage{"bad value",
               fmt::format("{} cannot be {}: at character {}, {}, {}", field_, quote(text_), token_ + 1, where, cause),
               remedy_};
}

void Cursor::fail_expecting(std::string_view expected) const { fail(fmt::format("it needs {}", expected)); }

}  // namespace joulesim
