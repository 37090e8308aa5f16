// A scenario in the making, in which each value knows where it came from.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/host_roll.hpp"

namespace joulesim {

// A number or a boolean where the text is one.
Setting scalar(std::string_view text);
Setting text_setting(std::string_view text);
Setting list_setting(const std::vector<std::string>& texts);

class Draft {
 public:
  using Table = std::vector<std::string>;

  struct Entry {
    Table table;
    std::string key;
    Setting value;
    std::string remark;  // "read: FILE:LINE" or "assumed: WHY".
  };

  // It replaces an earlier value.
  void read(const Table& table, std::string_view key, Setting value, const SiteLine& from, std::string_view note = {});
  // Only if there is no value.
  void assume(const Table& table, std::string_view key, Setting value, std::string_view why);
  void put(Entry entry);
  // Null if there is none.
  [[nodiscard]] const Entry* find(const Table& table, std::string_view key) const;
  [[nodiscard]] bool has(const Table& table, std::string_view key) const { return find(table, key) != nullptr; }
  // Once all files are read and the pools are made, `list` becomes pools and hosts.
  void read_hosts(const Table& table, std::string_view key, std::string_view list, const SiteLine& from);
  void leave_out(const SiteLine& from, std::string_view what);

  // Files come in any order, so what depends on others waits: first for the hosts' sizes, and then for the rest.
  std::vector<std::function<void()>> before_pools, after_pools;

  HostRoll hosts;
  std::map<std::string, std::vector<const ListedHost*>> pools;

  struct UserGroup {
    std::vector<std::string> members;
    std::string shares;  // As in "[ada, 3] [others, 1]".
  };
  std::map<std::string, UserGroup, std::less<>> user_groups;

  std::vector<Entry> entries;
  std::map<Table, std::int64_t> ranks;  // Tables of one kind are written by these, and then in order of coming.
  std::vector<std::pair<std::string, std::vector<std::string>>> left_out;  // For each file.
  std::vector<std::string> warnings;

 private:
  std::map<std::pair<Table, std::string>, std::size_t> places_;
};

}  // namespace joulesim
