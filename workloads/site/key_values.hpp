// The settings of one thing in a site's files, such as a node, a queue or a row of a listing. A reader takes those that
// it simulates, and the rest are reported by what a SettingCatalog says of them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/site_file.hpp"

namespace joulesim {

struct KeyValue {
  std::string key;  // As the file spells it.
  std::string value;
  SiteLine line;
};

// What the settings that are not simulated would do. Lists have blanks between their words, which are in lower case.
// A key may have a * at either end.
struct SettingCatalog {
  struct Entry {
    std::string_view keys;
    std::string_view effect;   // A sentence for the warning.
    std::string_view neutral;  // Values at which it does nothing, beside those such as NONE, NO and 0.
  };

  std::span<const Entry> entries;
  std::string_view harmless;  // Keys that cannot change a schedule. Any key that is in neither list is warned of.

  [[nodiscard]] const Entry* find(std::string_view key) const;  // Null if no entry has it.
  void leave_out(const KeyValue& setting, Draft& draft) const;
};

// The effect of all limits that a scheduler applies at submission.
inline constexpr std::string_view only_refuses_jobs =
    "That limits which jobs are accepted. It matters only for jobs other than the recorded ones.";

// True for the words by which schedulers say that a setting is off or has no limit.
bool is_off(std::string_view value);

class KeyValues {
 public:
  // A later value replaces an earlier one. An empty value, or a word such as "(null)" or "-", removes it.
  void set(KeyValue setting);
  void set(std::string_view key, std::string_view value, const SiteLine& line) {
    set({std::string(key), std::string(value), line.without_text()});
  }
  void add_assignments(std::string_view text, const SiteLine& line, char separator = ' ');  // "KEY=VALUE KEY=VALUE"
  void add_line(const SiteLine& line);  // "KEY = VALUE" or "KEY VALUE"
  void add_all(const KeyValues& later);

  // Keys are given in lower case. Where several stand between blanks, they are names for one thing, and the first
  // counts.
  [[nodiscard]] const KeyValue* find(std::string_view keys) const;
  [[nodiscard]] std::string operator[](std::string_view keys) const;  // Empty if it is missing.
  std::optional<KeyValue> take(std::string_view keys);
  std::string take_text(std::string_view keys) { return take(keys).value_or(KeyValue{}).value; }

  [[nodiscard]] const std::map<std::string, KeyValue, std::less<>>& all() const { return settings_; }
  [[nodiscard]] const SiteLine& line() const { return line_; }  // Where the first setting was.
  void leave_out_the_rest(const SettingCatalog& catalog, Draft& draft) const;

 private:
  std::map<std::string, KeyValue, std::less<>> settings_;
  SiteLine line_;
};

struct ListingRow {
  KeyValues cells;                 // By the header's names, without their blanks.
  std::size_t account_indent = 0;  // sshare and sacctmgr draw their trees so.
};

// Reads a table in any TableLayout. It starts at the first line that `is_header` accepts, and anew at each further one.
// Throws InputError for a row that does not fit its header.
std::vector<ListingRow> rows_of_listing(std::span<const SiteLine> lines,
                                        const std::function<bool(std::string_view, std::string_view)>& is_header);

}  // namespace joulesim
