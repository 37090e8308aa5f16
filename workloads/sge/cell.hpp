// What the output of qconf says of a Grid Engine cell. Objects refer to each other, so they are gathered from all files
// before any goes into the Draft.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workloads/site/draft.hpp"
#include "workloads/site/key_values.hpp"

namespace joulesim::sge {

// A row of `qconf -sc`.
struct Complex {
  std::string name, shortcut, type;
  std::optional<MemoryPer> scope;  // Nothing if it is not consumable.
  std::string fallback, urgency;
  SiteLine line;
};

struct QuotaSet {
  KeyValues attributes;
  std::vector<SiteLine> rules;  // Its `limit` lines.
};

struct Cell {
  explicit Cell(Draft& draft);  // Defers the writing. Readers get the one Cell from Draft::part().

  // The complex of that name or shortcut. Null if no file lists it.
  [[nodiscard]] const Complex* complex(std::string_view name) const;
  // Expands user names and "@LIST"s, each perhaps behind a "!". A list's "@GROUP" stands for its members in the trace.
  // Nothing if a list is not known.
  [[nodiscard]] std::optional<std::vector<std::string>> users_in(const std::vector<std::string>& names,
                                                                 const Draft& draft) const;

  std::vector<Complex> complexes;
  std::map<std::string, KeyValue> host_values;  // The complex_values of each execution host, and of "global".
  std::map<std::string, std::string> user_lists;
  std::vector<KeyValues> queues, parallel_environments;
  std::vector<QuotaSet> quota_sets;
  std::string memory_resource;  // The consumable by which jobs hold memory, once that is settled.
};

void write_requests(Cell& cell, Draft& draft);     // How jobs' memory and GPU requests count.
void write_host_values(Cell& cell, Draft& draft);  // The slots, memory and GPUs of hosts.
void write_resources(Cell& cell, Draft& draft);    // All other consumables, and urgencies.
void write_queue_slots(const Cell& cell, Draft& draft);
void write_queues(Cell& cell, Draft& draft);
void write_subordinates(Cell& cell, Draft& draft);  // These two go before the queues.
void write_sequence_numbers(const Cell& cell, Draft& draft);
void write_named_groups(Draft& draft);  // The host groups that jobs name in -q.
void write_quota_sets(const Cell& cell, Draft& draft);

extern const SettingCatalog catalog;

}  // namespace joulesim::sge
