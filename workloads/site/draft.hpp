// The scenario that `joulesim init` builds from a site's files. Each value records where it came from. Files come in
// any order, so a SiteFileKind::read defers whatever depends on another file. `init` proceeds as follows:
//
//   SiteFileKind::read    for each file: calls read(), assume() and leave_out(), fills `hosts`, and defers steps
//   before_trace steps    all files have been read; the keys of [workload] that are set by now apply to the trace
//   before_pools steps    `trace` and `zone` are known; these steps may still change `hosts`
//   after_pools steps     `pools` has been made from `hosts`; afterwards, `entries` are written as TOML
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "workloads/site/host_inventory.hpp"
#include "workloads/trace.hpp"

namespace joulesim {

inline constexpr std::string_view first_words_of_a_draft = "# Made by joulesim ";

// Converts text to a number or a boolean if it parses as one, and otherwise to a string.
Setting scalar(std::string_view text);
Setting text_setting(std::string_view text);
Setting list_setting(const std::vector<std::string>& texts);
Setting duration_setting(Duration length);  // In minutes, if they are whole.
Setting size_setting(Bytes size);           // Rounded up to megabytes, since listings round it.

class Draft {
 public:
  using Table = std::vector<std::string>;  // The path of a TOML table, as in {"queues", "long"}.
  using HostChoice = std::set<const ListedHost*>;

  struct Entry {
    Table table;
    std::string key;
    Setting value;
    std::string remark;  // "read: FILE:LINE", "assumed: WHY" or "inferred: WHY".
  };
  struct UserGroup {
    std::vector<std::string> members;
    std::string shares;
  };
  struct LeftOut {
    SiteLine from;
    std::string effect;  // Empty for what is only mentioned, and not warned of.
    std::vector<std::string> names;
  };

  // Sets `key` to a value found at `from`, replacing any earlier value. `note` is appended to the entry's remark.
  void read(const Table& table, std::string_view key, Setting value, const SiteLine& from, std::string_view note = {});
  // Sets a default, unless the key already has a value. `why` goes into the entry's remark.
  void assume(const Table& table, std::string_view key, Setting value, std::string_view why);
  void put(Entry entry);  // Like read(), with a remark that the caller has written.
  void erase(const Table& table, std::string_view key);
  // Null if the key has no value yet. The pointer is valid until the next entry is added.
  [[nodiscard]] const Entry* find(const Table& table, std::string_view key) const;
  [[nodiscard]] bool has(const Table& table, std::string_view key) const { return find(table, key) != nullptr; }
  [[nodiscard]] std::string text(const Table& table, std::string_view key) const;  // Empty if it has no value.
  [[nodiscard]] std::vector<Entry> entries_of(const Table& table) const;
  // A table under `parent` that has no entry yet, named `stem` if that is free.
  [[nodiscard]] Table new_table(const std::string& parent, const std::string& stem);

  // Like read() for a list of hosts and groups. Deferred to `after_pools`, where `list` becomes pool and host names.
  void read_hosts(const Table& table, std::string_view key, std::string_view list, const SiteLine& from);
  // These need `pools`. hosts_setting() gives nothing if no pool has any of the hosts.
  [[nodiscard]] HostChoice choose(std::string_view list, const SiteLine& from);
  [[nodiscard]] std::optional<Setting> hosts_setting(const HostChoice& chosen) const;
  // Adds an event that closes hosts, unless it lies outside the trace. One without an end lasts as long as the trace.
  void close_hosts(const HostChoice& chosen, Time from, Time to, const std::string& comment, const SiteLine& line);

  // Warns of a setting that is not simulated. `effect` is a sentence on what it would change.
  void leave_out(const SiteLine& from, std::string_view what, std::string_view effect);
  // Lists something at the end of the scenario, without a warning. The file of `under` may be any text.
  void mention(const SiteLine& under, std::string_view what) { leave_out(under, what, {}); }

  // What a scheduler's readers gather from several files. It is made on first use, from this Draft.
  template <class Part>
  Part& part() {
    std::shared_ptr<void>& known = parts_[typeid(Part)];
    if (!known) known = std::make_shared<Part>(*this);
    return *static_cast<Part*>(known.get());
  }

  // The deferred steps, each run in order. A step runs after its SiteText is gone, so it must copy what it needs.
  using Steps = std::deque<std::function<void()>>;
  Steps before_trace, before_pools, after_pools;
  static void run(Steps& steps);  // A step may add further ones.

  void set_trace(const Trace& read, const TimeZone& of_site);
  const Trace* trace = nullptr;
  TimeZone zone;
  Time first_submit, last_end;  // By the record.
  [[nodiscard]] std::set<std::string_view> names_in_trace(Name Owner::* field) const;

  std::map<std::string, UserGroup, std::less<>> user_groups;
  HostInventory hosts;
  std::map<std::string, std::vector<const ListedHost*>> pools;
  bool counts_memory = false;  // The configuration says that the scheduler does.

  std::deque<Entry> entries;            // One that was erased has no key.
  std::map<Table, std::int64_t> ranks;  // Sibling tables are written by rank, then in order of insertion.
  // The comment at the top, whose first line goes on from `first_words_of_a_draft`.
  std::vector<std::string> heading;
  std::map<Table, std::vector<std::string>> comments;  // Whole lines, which stand above their table.
  std::vector<std::string> closing_comments;
  std::vector<LeftOut> left_out;
  std::vector<std::string> warnings;

 private:
  std::map<std::pair<Table, std::string>, std::size_t> places_;
  std::map<Table, std::int64_t> tables_given_;
  std::set<std::pair<std::string, std::string>> seen_left_out_;
  std::map<std::type_index, std::shared_ptr<void>> parts_;
};

}  // namespace joulesim
