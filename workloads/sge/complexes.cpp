// Grid Engine's complexes: which resources are consumed, for what, and how urgent they make a job.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/parse.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/sge/cell.hpp"

namespace joulesim::sge {
namespace {

// The items of "gpu=2(0 1),h_vmem=64G", by their full names.
std::map<std::string, std::string> values_in(const KeyValue& list, const Cell& cell) {
  std::map<std::string, std::string> values;
  for (std::string_view value : split(list.value, " ,")) {
    const std::string_view name = take_until(value, "=");
    const Complex* known = cell.complex(name);
    if (!value.empty()) values[known != nullptr ? known->name : std::string(name)] = take_until(value, "(");
  }
  return values;
}

Setting scope_setting(MemoryPer scope) {
  constexpr std::array words{"slot", "host", "job"};
  return text_setting(words.at(static_cast<std::size_t>(scope)));
}

// Of the consumables that look like memory, the first that some host has.
const Complex* memory_complex(const Cell& cell) {
  std::vector<const Complex*> candidates;
  for (const std::string_view name : memory_resources()) candidates.push_back(cell.complex(name));
  for (const Complex& any : cell.complexes) {
    const bool is_named_like_it =
        any.name.find("mem") != std::string::npos || any.name.find("ram") != std::string::npos;
    if (any.type == "MEMORY" && is_named_like_it && any.name.find("gpu") == std::string::npos)
      candidates.push_back(&any);
  }
  std::erase_if(candidates, [](const Complex* any) { return any == nullptr || !any->scope; });
  const auto some_host_has = [&](const Complex* any) {
    return std::ranges::any_of(cell.host_values,
                               [&](const auto& host) { return values_in(host.second, cell).contains(any->name); });
  };
  const auto given = std::ranges::find_if(candidates, some_host_has);
  if (given != candidates.end()) return *given;
  return candidates.empty() ? nullptr : candidates.front();
}

// A resource has one count for all its hosts.
void write_resource(const std::string& name, const std::map<std::string, KeyValue>& counts, const Cell& cell,
                    Draft& draft) {
  const Complex* known = cell.complex(name);
  const SiteLine& line = counts.begin()->second.line;
  if (known == nullptr)
    return draft.leave_out(line, "complex_values " + name,
                           "Jobs that ask for it may have to wait. Add the output of qconf -sc.");
  if (!known->scope)
    return draft.leave_out(line, "complex_values " + name,
                           "Jobs that ask for it run only where it is set. Here they run anywhere.");
  if (known->type != "INT" && known->type != "DOUBLE" && known->type != "RSMAP") {
    if (known->type != "BOOL")
      draft.leave_out(line, "the consumable " + name, "Jobs that ask for it would wait until enough is free.");
    return;
  }
  const auto amount = [](const auto& entry) { return parse_number(entry.second.value).value_or(0); };
  const auto most = counts.contains("global") ? counts.find("global") : std::ranges::max_element(counts, {}, amount);
  Setting resource;
  resource.set("count", scalar(most->second.value));
  resource.set("per", scope_setting(*known->scope));
  if (most->first != "global") {
    Draft::HostChoice hosts;
    for (const auto& [host, count] : counts) hosts.insert(draft.hosts.find(host));
    if (const auto names = draft.hosts_setting(hosts)) resource.set("hosts", *names);
    resource.set("on_each_host", scalar("true"));
  }
  draft.read({"resources"}, name, std::move(resource), most->second.line);
  if (std::ranges::any_of(counts, [&](const auto& entry) {
        return entry.first != most->first && (most->first == "global" || amount(entry) != amount(*most));
      }))
    draft.leave_out(line, "the amounts of " + name + " on single hosts", "One amount stands for all.");
}

void write_urgency(const Complex& complex, const Cell& cell, Draft& draft) {
  std::string key = draft.has({"resources"}, complex.name) || complex.name == "slots" ? complex.name : "";
  if (is_gpu_resource(complex.name)) key = "gpu";
  if (complex.name == cell.memory_resource) key = "memory";
  if (key != "slots" && parse_number(complex.urgency) == 0) return;
  if (!key.empty()) return draft.read({"priority", "urgency"}, key, scalar(complex.urgency), complex.line);
  if (parse_number(draft.text({"priority"}, "weight_urgency")) > 0)
    draft.leave_out(complex.line, "the urgency of " + complex.name,
                    "Jobs that ask for it would have a higher priority.");
}

}  // namespace

const Complex* Cell::complex(std::string_view name) const {
  auto found = std::ranges::find(complexes, name, &Complex::name);
  if (found == complexes.end()) found = std::ranges::find(complexes, name, &Complex::shortcut);
  return found != complexes.end() ? &*found : nullptr;
}

void write_requests(Cell& cell, Draft& draft) {
  if (cell.complexes.empty()) return;
  for (const Complex& complex : cell.complexes) {
    if (is_gpu_resource(complex.name) && complex.scope)
      draft.read({"workload"}, "gpus_per", scope_setting(*complex.scope), complex.line);
    if (complex.scope && complex.name != "slots" && complex.type != "MEMORY" && parse_number(complex.fallback) > 0)
      draft.leave_out(complex.line, "the default request of " + complex.name,
                      "Jobs that do not ask for it would hold some too. Give it in applications.default.request.");
  }
  const Complex* memory = memory_complex(cell);
  // An extract of the list does not tell that no memory is consumed.
  if (const Complex* usual = cell.complex("h_vmem"); memory == nullptr && usual != nullptr)
    draft.read({"workload"}, "memory", text_setting("none"), usual->line, "no memory is consumable");
  if (memory == nullptr) return;
  cell.memory_resource = memory->name;
  draft.counts_memory = true;
  draft.read({"workload"}, "memory_resource", text_setting(memory->name), memory->line);
  draft.read({"workload"}, "memory_per", scope_setting(*memory->scope), memory->line);
  if (const auto fallback = parse_size(memory->fallback); fallback > Bytes{})
    draft.read({"workload"}, "default_memory", size_setting(*fallback), memory->line);
}

void write_host_values(Cell& cell, Draft& draft) {
  using Fact = ListedHost::Fact;
  for (const auto& [name, list] : cell.host_values) {
    ListedHost* host = name != "global" ? draft.hosts.find(name) : nullptr;
    if (host == nullptr) continue;
    for (const auto& [resource, value] : values_in(list, cell)) {
      const bool is_memory = cell.complexes.empty() ? std::ranges::count(memory_resources(), resource) > 0
                                                    : resource == cell.memory_resource;
      if (resource == "slots") host->set_count(Fact::slots, value, list.line, "complex_values");
      if (is_gpu_resource(resource)) host->set_count(Fact::gpus, value, list.line, "complex_values");
      if (const auto size = is_memory ? parse_size(value) : std::nullopt; size > Bytes{})
        host->set(Fact::memory, size->value, list.line, resource);
    }
  }
}

void write_resources(Cell& cell, Draft& draft) {
  std::map<std::string, std::map<std::string, KeyValue>> counts;  // By resource and host.
  for (const auto& [host, list] : cell.host_values) {
    for (const auto& [name, value] : values_in(list, cell)) {
      const bool is_of_host = name == "slots" || is_gpu_resource(name) || name == cell.memory_resource ||
                              name.starts_with("excl") || std::ranges::count(memory_resources(), name) > 0;
      if (!is_of_host) counts[name][host] = {name, value, list.line};
      if (is_of_host && host == "global" && !name.starts_with("excl"))
        draft.leave_out(list.line, "the global " + name,
                        "That limits what all jobs together hold, which a quota can simulate.");
    }
  }
  for (const auto& [name, by_host] : counts) write_resource(name, by_host, cell, draft);
  for (const Complex& complex : cell.complexes) {
    if (draft.text({"priority"}, "policy") == "sge") write_urgency(complex, cell, draft);
  }
}

}  // namespace joulesim::sge
