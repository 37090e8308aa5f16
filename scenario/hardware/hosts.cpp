#include "scenario/hardware/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/cluster/presets.hpp"
#include "scenario/hardware/pool_keys.hpp"
#include "scenario/site_files.hpp"
#include "text/format.hpp"
#include "text/frequency_rows.hpp"
#include "text/host_list.hpp"
#include "text/limits.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr std::string_view fallback_preset = "taurus";

const Preset* chosen_preset(const Setting& table) {
  const Setting* name = table.find("preset");
  if (name == nullptr) return nullptr;
  std::vector<std::string_view> names;
  for (const Preset& preset : presets()) names.emplace_back(preset.host.name);
  return &presets()[name->as_choice(names)];
}

// What the table's own keys then override.
Pool starting_point(const Setting& table, const Preset* preset, const HwlocFile* file) {
  const Setting* cores = preset != nullptr || file != nullptr ? table.find("cores") : &table.require("cores", "32");
  Pool host = preset != nullptr ? preset->host : preset_named(fallback_preset).host;
  if (file != nullptr) {
    host = with_cores(host, static_cast<std::int32_t>(file->layout.cores.size()));
  } else if (cores != nullptr) {
    host = with_cores(host, cores->as_count(1, most_cores_in_a_host));
  }
  if (preset == nullptr) {
    host.sockets = host.numa_nodes = 1;
    host.memory.reset();
    host.sleep_states.clear();
  }
  return host;
}

// So that `plan` can vary the count of a pool that `init` wrote. The stored scenario gets the names in force.
void fit_names_to_count(Setting& table, Pool& pool) {
  const std::set<std::string> taken(pool.host_names.begin(), pool.host_names.end());
  for (std::size_t number = taken.size() + 1; std::cmp_less(pool.host_names.size(), pool.count); ++number) {
    if (std::string name = fmt::format("{}-new{}", pool.name, number); !taken.contains(name))
      pool.host_names.push_back(std::move(name));
  }
  pool.host_names.resize(static_cast<std::size_t>(pool.count));
  Setting& names = table.set("names", {Setting::List{}, {}});
  for (const std::string& name : pool.host_names) names.append({name, {}});
}

// A list's items are names as they stand; one string may be a list in itself.
bool is_plain_name(const Setting& item, const Setting& names) {
  return names.is<Setting::List>() && !is_host_list(item.as_text());
}

// Before any name is made.
void require_few_names(const Setting& hosts) {
  std::int64_t all = 0;
  for (const Setting& table : hosts.members()) {
    const Setting* names = table.is<Setting::Table>() ? table.find("names") : nullptr;
    if (names == nullptr) continue;
    std::int64_t own = 0;
    for (const Setting& item : names->items()) own += is_plain_name(item, *names) ? 1 : count_host_list(item.as_text());
    const Setting* count = table.find("count");
    const bool extends = count != nullptr && count->origin().command_line;
    all += std::max<std::int64_t>(own, extends ? count->as_count(0, most_hosts) : 0);
    require_few_named_hosts(all, names->origin().where, "[hosts]");
  }
}

void read_count_and_names(Setting& table, Pool& pool, Notes& notes) {
  const Setting* count = table.find("count");
  if (count != nullptr) pool.count = count->as_count(0, most_hosts);
  const Setting* names = table.find("names");
  if (names == nullptr) {
    if (count == nullptr) notes.assume(fmt::format("Hosts: pool {} has one ({}.count).", pool.name, table.path()));
    return;
  }
  for (const Setting& item : names->items()) {
    const auto more =
        is_plain_name(item, *names) ? std::vector{item.as_text()} : expand_host_list(item.as_text(), most_hosts);
    if (!more) item.fail("cannot be " + quote(item.as_text()), R"(Give names or ranges, as in "n[01-16],big1".)");
    pool.host_names.insert(pool.host_names.end(), more->begin(), more->end());
  }
  const auto named = static_cast<std::int32_t>(pool.host_names.size());
  if (count != nullptr && pool.count != named) {
    if (count->origin().command_line && !names->origin().command_line) return fit_names_to_count(table, pool);
    names->fail(fmt::format("has {}, but count is {}", format_count(named, "name"), pool.count),
                "Leave out one of the two.");
  }
  pool.count = named;
}

std::vector<PState> read_pstates(const Setting& list) {
  std::vector<PState> pstates;
  for (const auto& [frequency, row] :
       rows_by_frequency(list, {"ghz", "busy_watts"}, "{ ghz = 2.0, busy_watts = 270 }")) {
    pstates.push_back({frequency, as_watts(row->require("busy_watts", "270"))});
  }
  if (pstates.empty()) list.fail("is empty", "Give at least one row, like { ghz = 2.0, busy_watts = 270 }.");
  return pstates;
}

void read_cpu_power(const Setting& table, Pool& pool) {
  const Setting* idle = table.find("idle_watts");
  const Setting* frequencies = table.find("frequencies");
  if (idle != nullptr) pool.idle = as_watts(*idle);
  if (frequencies != nullptr) pool.pstates = read_pstates(*frequencies);
  if (const PState& least = *std::ranges::min_element(pool.pstates, {}, &PState::busy); least.busy < pool.idle) {
    table.fail(fmt::format("draws less when busy ({} W at {} GHz) than when idle ({} W)",
                           format_amount(least.busy.value), to_ghz(least.frequency), format_amount(pool.idle.value)),
               "Give both idle_watts and frequencies, with busy_watts for the whole host.");
  }
  pool.default_frequency = pool.pstates.back().frequency;
  if (const Setting* ghz = table.find("default_ghz")) {
    pool.default_frequency = ghz->as_ghz();
    if (pool.pstate_at(pool.default_frequency) == nullptr) {
      ghz->fail("is none of the pool's frequencies",
                fmt::format("Choose one of them, such as {}.", to_ghz(pool.at_most(pool.default_frequency))));
    }
  }
}

void read_sleep_states(const Setting& states, Pool& pool) {
  for (const Setting& table : states.members()) {
    table.allow_only({"watts", "down", "down_joules", "up", "up_joules", "resume_failure"});
    const auto known = std::ranges::find(pool.sleep_states, table.key(), &SleepState::name);
    const bool is_new = known == pool.sleep_states.end();
    if (is_new) std::ignore = table.require("watts", "10");
    SleepState& state =
        known != pool.sleep_states.end() ? *known : pool.sleep_states.emplace_back(SleepState{table.key()});
    if (const Setting* value = table.find("watts")) state.power = as_watts(*value);
    if (const Setting* value = table.find("down")) state.down = value->as_duration();
    if (const Setting* value = table.find("down_joules")) state.down_energy = as_joules(*value);
    if (const Setting* value = table.find("up")) state.up = value->as_duration();
    if (const Setting* value = table.find("up_joules")) state.up_energy = as_joules(*value);
    if (const Setting* value = table.find("resume_failure")) state.resume_failure = value->as_number(0, 1);
    if (is_new && table.find("down_joules") == nullptr) state.down_energy = pool.base_power() * state.down;
    if (is_new && table.find("up_joules") == nullptr) state.up_energy = pool.base_power() * state.up;
  }
}

void read_ownership(const Setting& table, Pool& pool, Notes& notes) {
  Ownership& own = pool.ownership;
  if (const Setting* value = table.find("purchase_price")) own.price = value->as_number(0, 1e12);
  if (const Setting* value = table.find("embodied_carbon_kg")) own.embodied_kg = value->as_number(0, 1e9);
  const Setting* lifetime = table.find("lifetime");
  if (!own.price && !own.embodied_kg) {
    if (lifetime != nullptr) lifetime->fail("needs purchase_price or embodied_carbon_kg", "Add one, or leave it out.");
    return;
  }
  if (pool.cloud) table.fail("is a cloud's, so its hosts are not bought", "Give cloud.price_per_hour alone.");
  own.lifetime = lifetime != nullptr ? lifetime->as_duration() : 5 * one_year;
  if (lifetime == nullptr)
    notes.assume(fmt::format("Hosts of pool {} last 5 years ({}.lifetime).", pool.name, table.path()));
  // A bare 5 would be seconds.
  if (lifetime != nullptr && own.lifetime < std::chrono::minutes{1})
    lifetime->fail("is under a minute", R"(Give it with a unit, as in "5y".)");
}

void note_borrowed_watts(const Setting& table, const Pool& pool, const Preset* preset, Notes& notes) {
  const auto given = [&](std::string_view key) { return table.find(key) != nullptr; };
  const bool preset_has_gpus = preset != nullptr && preset->host.gpus;
  if (given("idle_watts") && given("frequencies") &&
      (!preset_has_gpus || (given("gpu_idle_watts") && given("gpu_busy_watts")))) {
    return;
  }
  const Preset& source = preset != nullptr ? *preset : preset_named(fallback_preset);
  const bool scaled = pool.cores != source.host.cores;
  const std::string_view borrowed = given("idle_watts") || given("frequencies") ? ", where it gives none," : "";
  notes.assume(fmt::format("Watts: pool {}{} draws like the {} preset{}{}.", pool.name, borrowed, source.host.name,
                           scaled ? ", scaled to " + format_count(pool.cores, "core") : "",
                           source.all_watts_measured ? "" : fmt::format(", which assumes {}", source.assumed)));
  notes.watts_assumed = notes.watts_assumed || preset == nullptr || scaled || !source.all_watts_measured;
}

Pool read_pool(Setting& table, const std::string& folder, std::vector<InputRecord>& inputs, Notes& notes) {
  if (!table.is<Setting::Table>())
    table.fail("belongs in a pool", "Give each pool a table of its own, such as [hosts.cpu].");
  table.allow_only({"preset",
                    "count",
                    "names",
                    "cores",
                    "sockets",
                    "numa_nodes",
                    "memory",
                    "speed",
                    "idle_watts",
                    "frequencies",
                    "default_ghz",
                    "dvfs_domain",
                    "gpus",
                    "gpu_idle_watts",
                    "gpu_busy_watts",
                    "states",
                    "threads",
                    "topology",
                    "memory_bandwidth",
                    "remote_memory_penalty",
                    "gpu_model",
                    "gpu_memory",
                    "gpu_clocks",
                    "gpu_power_caps",
                    "nvlink",
                    "mig",
                    "max_slots",
                    "slots_per_user",
                    "weight",
                    "dispatch_window",
                    "load_sched",
                    "exit_rate",
                    "cloud",
                    "purchase_price",
                    "lifetime",
                    "embodied_carbon_kg"});
  std::optional<HwlocFile> topology;
  if (table.find("topology") != nullptr) {
    topology = read_hwloc_xml(resolve_path(table, "topology", folder));
    inputs.push_back(topology->input);
  }
  const HwlocFile* file = topology ? &*topology : nullptr;
  const Preset* preset = chosen_preset(table);
  Pool pool = starting_point(table, preset, file);
  pool.name = table.key();
  read_count_and_names(table, pool, notes);
  read_layout(table, file, pool, notes);
  if (const Setting* speed = table.find("speed")) pool.speed = speed->as_number(0.001, 1000);
  read_cpu_power(table, pool);
  read_gpus(table, file, pool, notes);
  if (const Setting* states = table.find("states")) read_sleep_states(*states, pool);
  read_pool_rules(table, pool);
  read_ownership(table, pool, notes);
  if (pool.count > 0) note_borrowed_watts(table, pool, preset, notes);
  if (preset != nullptr && pool.memory && pool.memory == preset->host.memory && pool.cores != preset->host.cores &&
      table.find("memory") == nullptr) {
    notes.assume(fmt::format("Memory: pool {} keeps the preset's {} a host.", pool.name, format_size(*pool.memory)));
  }
  return pool;
}

}  // namespace

std::vector<Pool> read_pools(Setting& hosts, const std::string& folder, std::vector<InputRecord>& inputs,
                             Notes& notes) {
  require_few_names(hosts);
  std::vector<Pool> pools;
  std::set<std::string> names;
  std::int64_t count = 0;
  for (Setting& table : hosts.members()) {
    const Pool& pool = pools.emplace_back(read_pool(table, folder, inputs, notes));
    for (const std::string& name : pool.host_names) {
      if (!names.insert(name).second)
        table.fail("names host " + quote(name) + " a second time", "Name each host once.");
    }
    count += pool.count;
  }
  if (count == 0 || count > most_hosts) {
    hosts.fail("has " + format_count(count, "host"), "Give from 1 to " + format_count(most_hosts) + ".");
  }
  return pools;
}

std::vector<Pool> adopt_pools(const InferredHosts& inferred, Setting& hosts, Notes& notes) {
  std::map<std::int32_t, std::int64_t, std::greater<>> hosts_of_size;
  for (const InferredPool& pool : inferred.pools) {
    const std::string name = fmt::format("{}{}c", pool.names.empty() ? "host" : "recorded", pool.cores);
    Setting& table = hosts.with_default(inferred.pools.size() == 1 ? "host" : name, Setting::Table{});
    table.with_default("preset", std::string(fallback_preset));
    table.with_default("count", std::int64_t{pool.count});
    table.with_default("cores", std::int64_t{pool.cores});
    table.with_default("memory", std::string("unlimited"));
    for (const std::string& host : pool.names) table.with_default("names", Setting::List{}).append({host, {}});
    hosts_of_size[pool.cores] += pool.count;
  }
  std::vector<std::string> sizes;
  sizes.reserve(hosts_of_size.size());
  for (const auto& [cores, count] : hosts_of_size)
    sizes.push_back(fmt::format("{} x {}", format_count(count), format_count(cores, "core")));
  notes.assume(
      fmt::format("Hosts: {}, inferred {}, with unlimited memory ([hosts]).", list_some(sizes, 3), inferred.basis));
  notes.assume(fmt::format("Watts: those of the {} preset, scaled to each host's cores.", fallback_preset));
  notes.watts_assumed = true;
  Notes told_above;
  std::vector<InputRecord> no_files;
  return read_pools(hosts, "", no_files, told_above);
}

}  // namespace joulesim
