// What a site's listings say of each host, merged by name.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "text/limits.hpp"
#include "text/setting.hpp"
#include "workloads/site/site_file.hpp"

namespace joulesim {

struct ListedHost {
  // `slots` is the configured number of job slots, or -1 for unlimited. `cpus` is the number the scheduler detects.
  enum class Fact : std::uint8_t {
    slots,
    cpus,
    sockets,
    numa_nodes,
    cores,
    threads,
    memory,
    gpus,
    gpu_model,
    slots_per_user,
    dispatch_window,
    weight,
    topology
  };

  struct Given {
    Setting::Value value;
    std::string source;  // As in "qhost.txt, NCPU".
  };

  std::string name;
  bool may_be_truncated = false;  // The name fills its column in a listing, so it may be truncated.
  std::int64_t last_listing = 0;
  std::map<Fact, Given> facts;
  std::set<std::string> features;  // What jobs' constraints may name.
  Bytes memory_held;               // The most that its jobs asked for at once, by the record.
  std::vector<std::string> kinds;  // LSF's model and type, by which lsb.hosts may name it.

  // Parses `text` as a count, or as a size for memory, and sets the fact. Words such as "-" are ignored.
  // Throws InputError for a number that does not parse.
  void set_count(Fact fact, std::string_view text, const SiteLine& line, std::string_view column);
  void set(Fact fact, Setting::Value value, const SiteLine& line, std::string_view column);
  [[nodiscard]] std::optional<std::int64_t> count(Fact fact) const;
  // The fact that gives the host's cores for jobs: the first known one of `slots`, `cpus` and `cores`.
  [[nodiscard]] std::optional<Fact> size_fact() const;
  [[nodiscard]] std::int64_t size() const { return size_fact() ? count(*size_fact()).value_or(0) : 0; }
};

class HostInventory {
 public:
  // Starts a new listing. Within a listing, rows whose names match only by truncation or domain are distinct hosts.
  void begin_listing() { ++listing_; }
  // Finds or adds a host. Case and domain are ignored. A truncated name matches the only name that starts with it.
  ListedHost& at(std::string_view name, const SiteLine& line, bool may_be_truncated = false);
  // Like at(), but returns null for an unknown host.
  ListedHost* find(std::string_view name, bool may_be_truncated = false);

  // The known hosts selected by a list of names, groups, ranges, globs, "all" and "~host" exclusions. This function and
  // the next throw InputError if the list expands to too many names.
  std::vector<ListedHost*> select(std::string_view list, const SiteLine& from);
  // Expands the groups and ranges in such a list into names, whether or not those hosts are known.
  [[nodiscard]] std::vector<std::string> names_in(std::string_view list, const SiteLine& from) const;

  std::deque<ListedHost> all;
  std::map<std::string, std::string, std::less<>> groups;  // Maps a host group's name to its list of members.

 private:
  using Chosen = std::set<const ListedHost*>;

  ListedHost& add(std::string name, bool may_be_truncated, const SiteLine& line);
  [[nodiscard]] std::vector<std::string> spell_out(std::string_view list, int depth, const SiteLine& from,
                                                   Allowance& allowance) const;
  Chosen members(std::string_view list, int depth, const SiteLine& from, Allowance& allowance);
  void add_matches(const std::string& name, Chosen& chosen);

  std::int64_t listing_ = 0;
  std::multimap<std::string, ListedHost*, std::less<>> by_key_;
};

}  // namespace joulesim
