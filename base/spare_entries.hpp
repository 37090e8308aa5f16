// Recycles the nodes of a std::map whose entries are often added and removed, which saves memory allocations.
#pragma once

#include <utility>
#include <vector>

namespace joulesim {

// Returns the entry for `key`. A missing entry reuses a node from `spare`, value included, or is made from `arguments`.
template <class Map, class... Arguments>
Map::iterator find_or_reuse(Map& map, std::vector<typename Map::node_type>& spare, const typename Map::key_type& key,
                            const Arguments&... arguments) {
  auto entry = map.lower_bound(key);
  if (entry != map.end() && entry->first == key) return entry;
  if (spare.empty()) return map.try_emplace(entry, key, arguments...);
  spare.back().key() = key;
  entry = map.insert(entry, std::move(spare.back()));
  spare.pop_back();
  return entry;
}

}  // namespace joulesim
