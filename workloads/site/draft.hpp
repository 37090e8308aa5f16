// The scenario that `joulesim init` builds from a site's files. Each value records where it came from. Files come in
// any order, so a SiteFileKind::read defers whatever depends on another file. `init` proceeds as follows:
//
//   SiteFileKind::read   for each file: calls read(), assume() and leave_out(), fills `hosts`, and defers steps
//   before_pools steps   all files have been read; these steps may still change `hosts`
//   after_pools steps    `pools` has been made from `hosts`; afterwards, `entries` are written as TOML
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/host_inventory.hpp"

namespace joulesim {

// Converts text to a number or a boolean if it parses as one, and otherwise to a string.
Setting scalar(std::string_view text);
Setting text_setting(std::string_view text);
Setting list_setting(const std::vector<std::string>& texts);

class Draft {
 public:
  using Table = std::vector<std::string>;  // The path of a TOML table, as in {"queues", "long"}.

  struct Entry {
    Table table;
    std::string key;
    Setting value;
    std::string remark;  // "read: FILE:LINE" or "assumed: WHY".
  };

  // Sets `key` to a value found at `from`, replacing any earlier value. `note` is appended to the entry's remark.
  void read(const Table& table, std::string_view key, Setting value, const SiteLine& from, std::string_view note = {});
  // Sets a default, unless the key already has a value. `why` goes into the entry's remark.
  void assume(const Table& table, std::string_view key, Setting value, std::string_view why);
  void put(Entry entry);  // Like read(), with a remark that the caller has written.
  // Null if the key has no value yet. The pointer is valid until the next entry is added.
  [[nodiscard]] const Entry* find(const Table& table, std::string_view key) const;
  [[nodiscard]] bool has(const Table& table, std::string_view key) const { return find(table, key) != nullptr; }
  // Like read() for a list of hosts and groups. Deferred to `after_pools`, where `list` becomes pool and host names.
  void read_hosts(const Table& table, std::string_view key, std::string_view list, const SiteLine& from);
  // Records a setting that the scenario cannot express. The written scenario lists these for each file.
  void leave_out(const SiteLine& from, std::string_view what);

  // The deferred steps, each run in order. A step runs after its SiteText is gone, so it must copy what it needs.
  std::vector<std::function<void()>> before_pools, after_pools;

  HostInventory hosts;
  std::map<std::string, std::vector<const ListedHost*>> pools;

  struct UserGroup {
    std::vector<std::string> members;
    std::string shares;  // As in "[ada, 3] [others, 1]".
  };
  std::map<std::string, UserGroup, std::less<>> user_groups;

  std::vector<Entry> entries;
  std::map<Table, std::int64_t> ranks;  // Sibling tables are written by rank, then in order of insertion.
  std::vector<std::pair<std::string, std::vector<std::string>>> left_out;  // What leave_out() recorded, by file.
  std::vector<std::string> warnings;

 private:
  std::map<std::pair<Table, std::string>, std::size_t> places_;
};

}  // namespace joulesim
