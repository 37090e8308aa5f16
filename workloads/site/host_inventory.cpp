#include "workloads/site/host_inventory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/cluster/cluster.hpp"
#include "text/host_list.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr int deepest_group = 8;

// Without its "~", and without LSF's preferences.
std::string_view name_in(std::string_view item) {
  if (item.starts_with('~')) item.remove_prefix(1);
  return take_until(item, "+!");
}

std::vector<std::string> expand(std::string_view name, const SiteLine& from, Allowance& allowance) {
  std::vector<std::string> names{std::string(name)};
  if (is_host_list(name)) {
    require_few_named_hosts(count_host_list(name), from.place(), quote(name));
    names = expand_host_list(name, most_hosts).value_or(names);
  }
  for (const std::string& any : names) allowance.spend(cost_of_name(any));
  return names;
}

}  // namespace

void ListedHost::set_count(Fact fact, std::string_view text, const SiteLine& line, std::string_view column) {
  std::optional<std::int64_t> amount = parse_integer(text);
  if (fact == Fact::memory) {
    std::string dotted(text);  // The locale may give a size a decimal comma. Only a size with a unit has decimals.
    if (!text.empty() && !is_digit(text.back())) std::ranges::replace(dotted, ',', '.');
    const auto size = parse_size(dotted, mebibyte);
    amount = size ? std::optional(size->value) : std::nullopt;
  }
  if (!amount && !text.empty() && is_digit(text.front()))
    throw InputError(line.place(),
                     fmt::format("{} cannot be {}", column.empty() ? "a count" : printable(column), quote(text)),
                     "Save the listing again, or mend the number.");
  if (amount && (*amount > 0 || (*amount == 0 && fact == Fact::slots))) set(fact, *amount, line, column);
}

void ListedHost::set(Fact fact, Setting::Value value, const SiteLine& line, std::string_view column) {
  facts[fact] = {std::move(value), column.empty() ? line.file : fmt::format("{}, {}", line.file, column)};
}

std::optional<std::int64_t> ListedHost::count(Fact fact) const {
  const auto given = facts.find(fact);
  return given != facts.end() ? std::optional(std::get<std::int64_t>(given->second.value)) : std::nullopt;
}

std::optional<ListedHost::Fact> ListedHost::size_fact() const {
  for (const Fact fact : {Fact::slots, Fact::cpus, Fact::cores}) {
    if (count(fact) >= 0) return fact;
  }
  return std::nullopt;
}

ListedHost* HostInventory::find(std::string_view name, bool may_be_truncated) {
  const std::string key = short_host_name(name);
  const auto [first, last] = by_key_.equal_range(key);
  const auto same = std::find_if(first, last, [&](const auto& entry) { return entry.second->name == name; });
  if (first != last) return (same != last ? same : first)->second;
  const auto opens = [&](auto entry) { return entry != by_key_.end() && entry->first.starts_with(key); };
  if (may_be_truncated && opens(first) && !opens(std::next(first))) return first->second;
  for (std::size_t size = key.size(); size-- > 1;) {
    const auto shorter = by_key_.find(std::string_view(key).substr(0, size));
    if (shorter != by_key_.end() && shorter->second->may_be_truncated) return shorter->second;
  }
  return nullptr;
}

ListedHost& HostInventory::add(std::string name, bool may_be_truncated, const SiteLine& line) {
  if (std::ssize(all) == most_named_hosts) require_few_named_hosts(most_named_hosts + 1, line.place(), "the site");
  ListedHost& host = all.emplace_back(ListedHost{std::move(name), may_be_truncated, listing_});
  by_key_.emplace(short_host_name(host.name), &host);
  return host;
}

ListedHost& HostInventory::at(std::string_view name, const SiteLine& line, bool may_be_truncated) {
  ListedHost* host = find(name, may_be_truncated);
  if (host == nullptr) return add(std::string(name), may_be_truncated, line);
  const bool is_same_name = host->name == name;
  // Two hosts of one listing, whose names were truncated to the same text or differ only in their domain.
  if (host->last_listing == listing_ && (may_be_truncated || !is_same_name))
    return add(is_same_name ? fmt::format("{}_{}", name, line.number) : std::string(name), false, line);
  host->last_listing = listing_;
  if (host->may_be_truncated && name.size() > host->name.size()) {
    host->name = name;
    host->may_be_truncated = may_be_truncated;
    by_key_.emplace(short_host_name(name), host);
  }
  return *host;
}

std::vector<std::string> HostInventory::names_in(std::string_view list, const SiteLine& from) const {
  Allowance allowance = allowance_for_list(list, from.place());
  return spell_out(list, 0, from, allowance);
}

std::vector<std::string> HostInventory::spell_out(std::string_view list, int depth, const SiteLine& from,
                                                  Allowance& allowance) const {
  std::vector<std::string> names;
  allowance.spend(cost_of_name(list));
  for (const std::string_view item : split_host_list(list, " \t,()")) {
    const std::string_view name = name_in(item);
    std::vector<std::string> more;
    if (const auto group = groups.find(name); group == groups.end()) {
      more = expand(name, from, allowance);
    } else if (depth < deepest_group) {
      more = spell_out(group->second, depth + 1, from, allowance);
    }
    for (std::string& any : more) names.push_back(item.starts_with('~') ? "~" + any : std::move(any));
  }
  return names;
}

// What a group leaves out is left out of that group alone, so each is settled before the list that names it.
HostInventory::Chosen HostInventory::members(std::string_view list, int depth, const SiteLine& from,
                                             Allowance& allowance) {
  Chosen wanted;
  Chosen barred;
  allowance.spend(cost_of_name(list));
  for (const std::string_view item : split_host_list(list, " \t,()")) {
    Chosen& chosen = item.starts_with('~') ? barred : wanted;
    const std::string_view name = name_in(item);
    if (const auto group = groups.find(name); group == groups.end()) {
      for (const std::string& any : expand(name, from, allowance)) add_matches(any, chosen);
    } else if (depth < deepest_group) {
      chosen.merge(members(group->second, depth + 1, from, allowance));
    }
  }
  for (const ListedHost* host : barred) wanted.erase(host);
  return wanted;
}

void HostInventory::add_matches(const std::string& name, Chosen& chosen) {
  const bool is_all = to_lower(name) == "all" || name == "others" || name == "@allhosts";
  if (!is_all && name.find('*') == std::string::npos) {
    chosen.insert(find(name));
    return;
  }
  for (const ListedHost& host : all) {
    if (is_all || matches_glob(name, host.name)) chosen.insert(&host);
  }
}

std::vector<ListedHost*> HostInventory::select(std::string_view list, const SiteLine& from) {
  Allowance allowance = allowance_for_list(list, from.place());
  const Chosen chosen = members(list, 0, from, allowance);
  std::vector<ListedHost*> hosts;
  for (ListedHost& host : all) {
    if (chosen.contains(&host)) hosts.push_back(&host);
  }
  return hosts;
}

}  // namespace joulesim
