#include "studies/scenario/extent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "models/text/error.hpp"
#include "models/text/strings.hpp"

namespace joulesim {
namespace {

constexpr std::size_t deepest = 256;
constexpr std::size_t most_values = 2'000'000;
constexpr std::size_t most_keys_in_a_table = 100'000;
constexpr std::size_t most_path_bytes = std::size_t{256} << 20;  // Each value keeps the keys that lead to it.

class Scanner {
 public:
  Scanner(std::string_view text, Syntax syntax, const std::string& name)
      : text_(text), is_toml_(syntax == Syntax::toml), name_(name) {}

  void scan() {
    while (at_ < text_.size()) {
      const std::size_t first = at_;
      if (skip_comment()) continue;
      if (!skip_string()) step(text_[at_++]);
      if (in_key_ && !is_blank(text_[first])) here_.path += at_ - first;
    }
  }

 private:
  struct Place {
    std::size_t depth = 0;
    std::size_t path = 0;  // The length of its keys.
  };
  struct Container {
    Place place;
    bool is_list = false;
    std::size_t keys = 0;
  };

  [[nodiscard]] bool sees(std::string_view mark) const { return text_.substr(at_).starts_with(mark); }

  bool skip_comment() {
    if (!is_toml_ && sees("/*")) {
      at_ = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
      return true;
    }
    if (!sees(is_toml_ ? "#" : "//")) return false;
    at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    return true;
  }

  bool skip_string() {
    const char mark = text_[at_];
    if (mark != '"' && (mark != '\'' || !is_toml_)) return false;
    const std::string_view triple = mark == '"' ? R"(""")" : "'''";
    const std::string_view close = is_toml_ && sees(triple) ? triple : triple.substr(2);
    for (at_ += close.size(); at_ < text_.size() && !sees(close); ++at_) {
      if (text_[at_] == '\\' && mark == '"' && at_ + 1 < text_.size()) ++at_;
    }
    at_ = std::min(at_ + close.size(), text_.size());
    while (close == triple && at_ < text_.size() && text_[at_] == mark) ++at_;  // Its own last quotes.
    return true;
  }

  void step(char c) {
    const bool at_top = open_.size() == 1;
    if (c == '[' && is_toml_ && at_top && in_key_) {
      if (!std::exchange(in_header_, true) && ++headers_ > most_keys_in_a_table)
        fail("has over 100,000 tables with a header", "Give fewer.");
      here_ = {1, 0};
      count_value();
    } else if (c == ']' && in_header_) {
      in_header_ = false;
      open_.front() = {here_};
    } else if (c == '[' || c == '{') {
      open_.push_back({{here_.depth + 1, here_.path}, c == '['});
      begin_member();
    } else if ((c == ']' || c == '}') && !at_top) {
      open_.pop_back();
      in_key_ = false;
    } else if (c == ',' || (c == '\n' && at_top)) {
      begin_member();
    } else if (c == '.' && in_key_) {
      ++here_.depth;
      count_value();
    } else if (c == (is_toml_ ? '=' : ':') && in_key_) {
      in_key_ = false;
      if (++open_.back().keys > most_keys_in_a_table) fail("has over 100,000 keys in one table", "Give fewer.");
      count_value();
    }
  }

  void begin_member() {
    here_ = open_.back().place;
    in_key_ = !open_.back().is_list;
    if (here_.depth > deepest || !in_key_) count_value();
  }

  void count_value() {
    if (here_.depth > deepest) fail("is nested too deeply, by over 256 levels", "Check its brackets and dots.");
    path_bytes_ += here_.path;
    if (++values_ > most_values) fail("has over 2,000,000 values", "Check that it is the right file.");
    if (path_bytes_ > most_path_bytes)
      fail("has over 256 MB of keys, counted for each value under them", "Give shorter ones.");
  }

  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw InputError(fmt::format("{}:{}", name_, 1 + std::ranges::count(text_.substr(0, at_), '\n')), cause, remedy);
  }

  std::string_view text_;
  bool is_toml_;
  const std::string& name_;
  std::size_t at_ = 0;
  std::vector<Container> open_ = std::vector<Container>(1);  // The first is the table of the last header.
  Place here_;
  bool in_key_ = true;
  bool in_header_ = false;
  std::size_t headers_ = 0;
  std::size_t values_ = 0;
  std::size_t path_bytes_ = 0;
};

}  // namespace

void require_modest_extent(std::string_view text, Syntax syntax, const std::string& name) {
  Scanner(text, syntax, name).scan();
}

}  // namespace joulesim
