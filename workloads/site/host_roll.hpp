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

#include "models/text/limits.hpp"
#include "models/text/setting.hpp"
#include "workloads/site/site_file.hpp"

namespace joulesim {

struct ListedHost {
  // `slots` is what the scheduler was told to hand out, and `cpus` what it counts. -1 slots are unlimited.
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
    topology
  };

  struct Given {
    Setting::Value value;
    std::string source;  // As in "qhost.txt, NCPU".
  };

  std::string name;
  bool may_be_cut = false;  // Its name fills a column of a listing.
  std::int64_t last_listing = 0;
  std::map<Fact, Given> facts;

  // A text that is no count, such as "-", says nothing.
  void set_count(Fact fact, std::string_view text, const SiteLine& line, std::string_view column);
  void set(Fact fact, Setting::Value value, const SiteLine& line, std::string_view column);
  [[nodiscard]] std::optional<std::int64_t> count(Fact fact) const;
  // Which says how many cores it has for jobs.
  [[nodiscard]] std::optional<Fact> size_fact() const;
  [[nodiscard]] std::int64_t size() const { return size_fact() ? count(*size_fact()).value_or(0) : 0; }
};

class HostRoll {
 public:
  // Within one listing, two rows are two hosts.
  void begin_listing() { ++listing_; }
  // Adds it if it is new. Names match whatever their case and domain, and a cut one matches the only one that it opens.
  ListedHost& at(std::string_view name, const SiteLine& line, bool may_be_cut = false);
  // Null if it is not listed.
  ListedHost* find(std::string_view name, bool may_be_cut = false);

  // What a list of hosts, groups, ranges, globs, "all" and "~host" stands for. Both throw InputError if that is too
  // much.
  std::vector<ListedHost*> select(std::string_view list, const SiteLine& from);
  // The plain names in such a list.
  [[nodiscard]] std::vector<std::string> names_in(std::string_view list, const SiteLine& from) const;

  std::deque<ListedHost> all;
  std::map<std::string, std::string, std::less<>> groups;  // Each with its list.

 private:
  using Chosen = std::set<const ListedHost*>;

  ListedHost& add(std::string name, bool may_be_cut, const SiteLine& line);
  [[nodiscard]] std::vector<std::string> spell_out(std::string_view list, int depth, const SiteLine& from,
                                                   Allowance& allowance) const;
  Chosen members(std::string_view list, int depth, const SiteLine& from, Allowance& allowance);
  void add_matches(const std::string& name, Chosen& chosen);

  std::int64_t listing_ = 0;
  std::multimap<std::string, ListedHost*, std::less<>> by_key_;
};

}  // namespace joulesim
