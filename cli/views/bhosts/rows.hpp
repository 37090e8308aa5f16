// The rows of `bhosts`: which hosts are listed, and which of them are condensed into one row.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/replay/hosts/survey.hpp"

namespace joulesim::cli {

struct BhostsStyle {
  bool wide = false;
  bool header = true;
  bool allocated = false;
  bool connector = false;  // Adds the resource connector's columns, as -rc does.
  bool affinity = false;
  bool cluster_name = false;
};

// A host, a condensed group, or lost_and_found.
struct HostRow {
  std::string name;
  std::vector<const HostView*> hosts;
  bool condensed = false;

  [[nodiscard]] const HostView& first() const { return *hosts.front(); }
  [[nodiscard]] SlotCounts counts(bool allocated) const;
  [[nodiscard]] std::string status(bool in_full) const;
  [[nodiscard]] std::string max_slots() const;
  [[nodiscard]] std::string slots_per_user() const;
};

inline constexpr std::string_view cluster_name = "joulesim";

// `names` are hosts, pools, groups or the cluster; no names means all hosts. `former` adds released cloud hosts.
std::vector<const HostView*> hosts_named(const Survey& survey, std::span<const std::string> names, bool former);
std::vector<HostRow> rows_of(const Survey& survey, std::span<const HostView* const> hosts, bool condense);

// As LSF writes a size: "385M", "15.7G".
std::string lsf_size(Bytes size);
std::string lsf_time(Time time, const TimeZone& zone);

}  // namespace joulesim::cli
