#include "workloads/lsf/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/parse.hpp"
#include "workloads/job_draft.hpp"

namespace joulesim::lsf {

bool starts_record(std::string_view line) {
  line = trim(line);
  if (line.size() < 2 || line[0] != '"' || line[1] < 'A' || line[1] > 'Z') return false;
  const std::size_t close = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", 1);
  if (close == std::string_view::npos || line[close] != '"') return false;
  const std::string_view rest = line.substr(close + 1);
  const std::string_view version = trim(rest);
  return version.size() < rest.size() && version.size() >= 2 && version[0] == '"' && is_digit(version[1]);
}

bool Tokens::split(std::string_view record) {
  tokens_.clear();
  unescaped_.clear();
  at_ = 0;
  const std::size_t size = record.size();
  for (std::size_t first = 0; first < size;) {
    std::size_t last = first + 1;
    if (record[first] == '"') {
      for (;; last += 2) {
        if (last < size && record[last] != '"') last = record.find('"', last);
        if (last >= size) return false;
        if (last + 1 == size || record[last + 1] != '"') break;
      }
      tokens_.push_back({record.substr(first + 1, last - first - 1), true});
      ++last;
    } else if (!is_blank(record[first])) {
      while (last < size && !is_blank(record[last]) && record[last] != '"') ++last;
      tokens_.push_back({record.substr(first, last - first), false});
    }
    first = last;
  }
  return true;
}

bool Tokens::match(std::string_view pattern, std::size_t ahead) const {
  if (ahead + pattern.size() > left()) return false;
  const Token* token = &tokens_[at_ + ahead];
  return std::ranges::all_of(pattern, [&](char kind) {
    const Token& next = *token++;
    return kind == 's' ? next.quoted : !next.quoted && parse_integer(next.text);
  });
}

void Tokens::skip(std::size_t count) {
  if (count > left()) throw Damage{"too few fields", fmt::format("it ends after {} fields", tokens_.size())};
  at_ += count;
}

std::string_view Tokens::word() {
  skip(1);
  return tokens_[at_ - 1].text;
}

std::string_view Tokens::text() {
  const std::string_view raw = word();
  if (!tokens_[at_ - 1].quoted) bad_field(fmt::format("field {}, a string,", at_), raw);
  if (raw.find('"') == std::string_view::npos) return raw;
  std::string& plain = unescaped_.emplace_back();
  for (std::size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2U : 1U) plain += raw[i];
  return plain;
}

std::int64_t Tokens::integer(std::string_view field) { return integer_field(field, word()); }

std::size_t Tokens::list_length(std::string_view field) { return static_cast<std::size_t>(count_field(field, word())); }

}  // namespace joulesim::lsf
