// The sections of LSF's configuration files, from "Begin NAME" to "End NAME".
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/lsf/time_conditions.hpp"
#include "workloads/site/draft.hpp"
#include "workloads/site/key_values.hpp"

namespace joulesim::lsf {

// A section of KEY = VALUE lines, or one row of a section that is a table. LSF's listings are brought into this form
// too.
struct Item {
  struct Variant {
    KeyValue setting;
    WeekMinutes when;
  };

  // Each value that the key has during the week. `key` is in lower case.
  std::vector<Variant> take_variants(std::string_view key);
  // Also warns of the keys that change with time, and were not taken with take_variants().
  void leave_out_the_rest(Draft& draft) const;

  std::string section;  // In lower case.
  KeyValues fields;     // Of a key that changes with time, the value that holds longest.
  std::map<std::string, std::vector<Variant>, std::less<>> timed;
  std::shared_ptr<const WeekMinutes> when;  // When the whole item applies. Null for always.
};

// Throws InputError for a section that is never closed.
std::vector<Item> items_in(const SiteText& text);

// Each of these puts one kind of item into the Draft.
void read_item(Item& item, Draft& draft);
void read_queue(Item& item, Draft& draft);
void read_parameters(Item& item, Draft& draft);
void read_partition(Item& item, Draft& draft);
void read_user(Item& item, Draft& draft);
void read_limit(Item& item, Draft& draft);
void read_host(Item& item, Draft& draft);

// These take what governs dispatch from lsb.params and from a queue.
void read_dispatch(KeyValues& fields, Draft& draft);
void read_dispatch_of_queue(KeyValues& fields, const std::string& name, Draft& draft);

// Starts a quota that holds at those times. `stem` gets a number if a quota has that name already.
Draft::Table open_quota(const std::string& stem, const WeekMinutes& when, const SiteLine& from, Draft& draft);
// Sets the `users` and `groups` of a queue or a quota, once the groups of users are known.
void read_users(const KeyValue& list, const Draft::Table& table, Draft& draft);

extern const SettingCatalog catalog;

}  // namespace joulesim::lsf
