// What a study keeps of one run, and the line of JSON in which it travels from a worker and is stored.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "results/compare/sample.hpp"
#include "results/result.hpp"

namespace joulesim {

struct Outcome {
  std::size_t run = 0;
  Figures figures;
  std::vector<RestRecord> afterwards;  // Empty if it is trimmed.
  Notes notes;
  std::string error;
  bool may_pass = false;  // The error is the machine's, so another try may succeed.
};

Outcome outcome_of(std::size_t run, const Result& result, const Trim& trim);
Outcome outcome_of(std::size_t run, const std::exception& error);

// Without an ending.
std::string to_line(const Outcome& outcome);
// Nothing if it is cut off or damaged.
std::optional<Outcome> parse_outcome(std::string_view line);

// The notes of many runs. Those that differ only in their figures are told once, as the first run has them.
class NoteDigest {
 public:
  void add(std::size_t run, const Notes& notes);
  [[nodiscard]] Notes notes() const;

 private:
  struct Entry {
    std::pair<std::size_t, std::size_t> place;  // The run, and the place in its list.
    std::string text;
    bool varies = false;
  };
  using Entries = std::map<std::string, Entry>;  // By the text without its figures.

  Entries assumptions_, caveats_, warnings_;
  bool watts_assumed_ = false;
};

}  // namespace joulesim
