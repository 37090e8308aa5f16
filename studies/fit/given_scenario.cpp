#include "studies/fit/given_scenario.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/toml.hpp"
#include "studies/init/text.hpp"
#include "text/error.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim::fitting {
namespace {

// True for a whole line of TOML, or for one that begins, continues or ends a list.
bool is_toml(std::string_view text) {
  return std::ranges::any_of(std::array{"{}", "{}]", "a = [{}]", "a = [{}"}, [&](const char* form) {
    try {
      parse_toml(fmt::format(fmt::runtime(form), text), "");
      return true;
    } catch (const InputError&) {
      return false;
    }
  });
}

// A comment begins at the first # that is not in a string.
std::string_view comment_in(std::string_view line) {
  for (auto mark = line.find('#'); mark != std::string_view::npos; mark = line.find('#', mark + 1)) {
    if (is_toml(line.substr(0, mark))) return line.substr(mark);
  }
  return {};
}

class DraftMaker {
 public:
  DraftMaker(const ScenarioText& scenario, std::string_view text, std::string name)
      : folder_(scenario.folder), name_(std::move(name)) {
    while (!text.empty()) lines_.push_back(trim(take_until(text, "\n")));
    const auto is_no_comment = [](std::string_view line) { return !line.starts_with('#'); };
    if (!lines_.empty() && lines_.front().starts_with(first_words_of_a_draft)) {
      std::fill(lines_.begin(), std::ranges::find_if(lines_, is_no_comment), "");
      std::ranges::replace_if(lines_, [](std::string_view line) { return line.starts_with("[["); }, "");
    }
    add_members({}, scenario.settings);
    move_comments();
  }

  Draft draft;

 private:
  // From 1, or 0 for a value that is not from the file.
  [[nodiscard]] std::size_t line_of(const Setting& value) const {
    const std::string& where = value.origin().where;
    const auto number = static_cast<std::size_t>(parse_integer(where.substr(where.rfind(':') + 1)).value_or(0));
    return number <= lines_.size() ? number : 0;
  }

  void add_value(const Draft::Table& table, const Setting& value) {
    const std::size_t line = line_of(value);
    const std::string_view comment = line > 0 ? comment_in(lines_[line - 1]) : "";
    std::string remark(trim(comment.substr(comment.empty() ? 0 : 1)));
    if (remark.empty()) remark = line > 0 ? fmt::format("read: {}:{}", name_, line) : "read: --set";
    if (line > 0) table_at_.try_emplace(line, table);
    const std::string folder = value.origin().command_line ? "" : folder_;
    const auto absolute = [&](std::string_view key, const std::string& text) {
      return absolute_if_path(key, text, folder);
    };
    draft.put({table, value.key(), with_texts(value, absolute), remark});
  }

  void add_members(const Draft::Table& table, const Setting& settings) {
    for (const Setting& member : settings.members()) {
      Draft::Table inner = table;
      inner.push_back(member.key());
      const bool is_list_of_tables = table.empty() && (member.key() == "events" || member.key() == "reservations");
      if (is_list_of_tables && !member.items().empty()) {
        for (std::size_t count = 0; const Setting& item : member.items())
          add_members({member.key(), std::to_string(++count)}, item);
      } else if (member.is<Setting::Table>() && table.size() < 2 && !member.members().empty()) {
        add_members(inner, member);
      } else {
        add_value(table, member);
      }
    }
  }

  // A comment that is not beside a value goes above the table of the next value.
  void move_comments() {
    for (std::size_t line = 1; line <= lines_.size(); ++line) {
      const std::string_view comment = table_at_.contains(line) ? "" : comment_in(lines_[line - 1]);
      if (comment.empty()) continue;
      const auto next = table_at_.upper_bound(line);
      (next != table_at_.end() ? draft.comments[next->second] : draft.closing_comments).emplace_back(comment);
    }
  }

  std::string folder_;
  std::string name_;
  std::vector<std::string_view> lines_;
  std::map<std::size_t, Draft::Table> table_at_;
};

}  // namespace

void fix_relative_times(const TimeZone& zone, Time first_submit, Draft& draft) {
  for (Draft::Entry& entry : draft.entries) {
    if (!entry.table.empty() && (entry.table.front() == "workload" || entry.table.front() == "sweep")) continue;
    entry.value = with_texts(entry.value, [&](std::string_view key, const std::string& text) {
      const bool is_time = std::ranges::count(split("at until from to", " "), key.empty() ? entry.key : key) > 0;
      return is_time && text.starts_with('+') ? zone.iso(as_time(text_setting(text), zone, first_submit)) : text;
    });
  }
}

Draft draft_of(const ScenarioText& scenario, const std::string& text, const std::string& name) {
  return DraftMaker(scenario, text, name).draft;
}

}  // namespace joulesim::fitting
