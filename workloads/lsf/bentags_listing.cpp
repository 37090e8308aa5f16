#include "workloads/lsf/bentags_listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/io/bounds.hpp"
#include "workloads/io/lines.hpp"
#include "workloads/lsf/bsub.hpp"

namespace joulesim::lsf {
namespace {

constexpr const char* remedy = "Give the whole output of bentags, as it printed it.";

// Text copied from a web page has no-break spaces and typeset minus signs.
std::string plain(std::string_view line) {
  std::string text = to_utf8(line);
  for (const auto& [typeset, typed] :
       {std::pair<std::string_view, char>{"\u00A0", ' '}, {"\u2212", '-'}, {"\u2013", '-'}}) {
    for (std::size_t at = text.find(typeset); at != std::string::npos; at = text.find(typeset))
      text.replace(at, typeset.size(), 1, typed);
  }
  return text;
}

class BentagsReader {
 public:
  BentagsReader(std::string file, Notes& notes) : file_(std::move(file)), notes_(notes) {}

  void feed(std::string_view line, std::int64_t number) {
    line_ = number;
    const std::vector<std::string_view> words = split(line, " \t");
    if (words.empty() || line.find_first_not_of("-= \t") == std::string_view::npos) return;
    if (in_table_ && is_row(words)) return read_row(words);
    if (in_table_) end_tag();
    if (words.size() >= 6 && words[0].starts_with("CPU_FREQ") && line.find("EST_RUNTIME") != std::string_view::npos) {
      return begin_table();
    }
    if (words.size() == 6 && std::ranges::all_of(words, [](auto word) { return parse_number(word).has_value(); }) &&
        words[0].find('.') != std::string_view::npos && !tags_.empty()) {
      fail(line_, "a row stands outside any table");
    }
    const std::string label = to_lower(trim(take_until(line, ":")));
    if (label == "energy tag name") {
      require_no_open_tag();
      first_line_ = number;
    }
    if (first_line_ != 0) fields_.try_emplace(label, trim(line));
  }

  std::vector<EnergyTag> finish() {
    if (in_table_) end_tag();
    require_no_open_tag();
    if (tags_.empty()) throw InputError(file_, "has no energy tag", remedy);
    return std::move(tags_);
  }

 private:
  [[noreturn]] void fail(std::int64_t line, const std::string& cause, std::string_view advice = remedy) const {
    throw InputError(fmt::format("{}:{}", file_, line), cause, std::string(advice));
  }

  // Also a damaged one. Prose that opens with a number, like "3 tags", is not.
  static bool is_row(const std::vector<std::string_view>& words) {
    const auto numbers = std::ranges::count_if(words, [](auto word) { return parse_number(word).has_value(); });
    return numbers >= 3 ||
           (parse_number(words[0]) && words[0].find('.') != std::string_view::npos && is_digit(words[0].back()));
  }

  // The manual explains the same labels, in sentences. Only a one-word name opens a tag.
  void require_no_open_tag() {
    const auto name = fields_.find("energy tag name");
    if (name != fields_.end() && split(name->second, " \t").size() == 1) {
      fail(first_line_, "tag " + quote(name->second) + " has no table");
    }
    fields_.clear();
  }

  [[nodiscard]] const std::string& field(const std::string& label) const {
    const auto found = fields_.find(label);
    if (found == fields_.end() || found->second.empty())
      fail(line_, fmt::format("this table has no '{}' above it", label));
    return found->second;
  }

  void begin_table() {
    const TagReference name(field("energy tag name"));
    if (!name.is_legal()) fail(first_line_, "tag " + quote(field("energy tag name")) + " is not legal", tag_name_rule);
    if (!name.user.empty() && name.user != field("user")) {
      fail(first_line_,
           fmt::format("tag {} is not of its user {}", quote(field("energy tag name")), quote(field("user"))),
           tag_name_rule);
    }
    std::string_view id = field("job id");
    const auto job_id = parse_integer(take_until(id, "["));
    const auto frequency = parse_frequency(field("default frequency"));
    if (!job_id || !frequency) fail(first_line_, "this tag's job id or default frequency is not a number");
    tags_.push_back({field("user"), std::string(name.name), *job_id, TagOrigin::imported, *frequency});
    in_table_ = true;
  }

  void read_row(const std::vector<std::string_view>& words) {
    std::vector<double> numbers;
    for (const std::string_view word : words) {
      if (const auto number = parse_number(word)) numbers.push_back(*number);
    }
    const auto frequency = parse_frequency(words[0]);
    if (words.size() != 6 || numbers.size() != 6 || !frequency)
      fail(line_, "this row is not a frequency and five numbers");
    tags_.back().rows.push_back({*frequency, numbers[3], Joules{numbers[1] * joules_in_a_kwh}});
    if (std::abs(tags_.back().rows.back().power().value - numbers[5]) > 0.25 * numbers[5]) {
      notes_.warn(
          fmt::format("{}:{}: POWER does not follow from EST_USAGE and EST_RUNTIME. Is one mistyped?", file_, line_));
    }
  }

  void end_tag() {
    EnergyTag& tag = tags_.back();
    std::ranges::sort(tag.rows, {}, &Prediction::frequency);
    if (const auto defect = tag.defect())
      fail(first_line_, fmt::format("tag {} is malformed: {}", quote(tag.key()), *defect));
    if (!keys_.insert(tag.key()).second) {
      notes_.warn(fmt::format("{}:{}: tag {} comes again, and this one counts.", file_, first_line_, quote(tag.key())));
    }
    fields_.clear();
    first_line_ = 0;
    in_table_ = false;
  }

  std::string file_;
  Notes& notes_;
  std::set<std::string> keys_;
  std::vector<EnergyTag> tags_;
  std::map<std::string, std::string> fields_;  // Of the tag at hand, by label in lower case.
  std::int64_t line_ = 0;
  std::int64_t first_line_ = 0;  // Of the tag at hand; 0 between tags.
  bool in_table_ = false;
};

}  // namespace

std::vector<EnergyTag> read_bentags_listing(const std::string& path, Notes& notes) {
  Lines lines(path);
  DocumentSize size(lines);
  BentagsReader reader(lines.name(), notes);
  while (const auto line = lines.next()) {
    size.add_line(line->size());
    reader.feed(plain(*line), lines.number());
  }
  return reader.finish();
}

}  // namespace joulesim::lsf
