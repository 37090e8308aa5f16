#include "workloads/lsf/requirement.hpp"

#include <algorithm>
#include <cmath>

#include "text/parse.hpp"

namespace joulesim::lsf {
namespace {

// The contents of each "NAME[...]". Of alternatives, only the first.
std::vector<std::string_view> sections(std::string_view text, std::string_view opening) {
  std::vector<std::string_view> found;
  text = text.substr(0, std::min(text.find("} ||"), text.find("}||")));
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
    text.remove_prefix(at + opening.size());
    const std::string_view body = take_until(text, "]");
    found.push_back(body.substr(0, body.find("||")));
  }
  return found;
}

template <class Use>
void for_each_pair(std::string_view effective, std::string_view submitted, std::string_view opening, Use use) {
  const std::string_view text = effective.find(opening) != std::string_view::npos ? effective : submitted;
  for (const std::string_view section : sections(text, opening)) {
    for (std::string_view pair : split(section, ":,")) {
      const std::string_view name = trim(take_until(pair, "="));
      use(name, trim(pair));
    }
  }
}

std::int32_t count_of(std::string_view text) {
  return static_cast<std::int32_t>(std::clamp(std::ceil(parse_number(text).value_or(0)), 0.0, 1e9));
}

bool is_shared_resource(std::string_view name) {
  return !name.empty() && name != "mem" && !name.starts_with("ngpus") && name != "duration" && name != "decay";
}

void add_usage(std::string_view name, std::string_view value, Bytes bare_unit, Requirement& requirement) {
  const std::string_view amount = take_until(value, "/");
  if (name == "mem") {
    // "(800 200)" reserves in phases; the job needs room for the largest.
    for (const std::string_view phase : split(amount, "() ")) {
      requirement.memory = std::max(requirement.memory, parse_size(phase, bare_unit).value_or(Bytes{}));
    }
    if (value == "task") requirement.memory_per = MemoryPer::slot;
    if (value == "host") requirement.memory_per = MemoryPer::host;
    if (value == "job") requirement.memory_per = MemoryPer::job;
  } else if (name.starts_with("ngpus")) {
    requirement.gpus = std::max(requirement.gpus, count_of(amount));
    requirement.gpus_per_task = value == "task";
    requirement.gpus_shared = name == "ngpus_shared" && count_of(amount) > 0;
  } else if (is_shared_resource(name)) {
    requirement.other_resources.push_back(name);
  }
}

// LSF counts a duration in minutes.
void add_items(std::string_view group, std::string& items) {
  std::string duration;
  std::vector<std::string> own;
  for (std::string_view pair : split(group, ":")) {
    const std::string_view name = trim(take_until(pair, "="));
    const std::string_view value = trim(take_until(pair, "/"));
    if (name == "duration") duration = "/" + std::string(value) + (parse_number(value) ? "m" : "");
    if (is_shared_resource(name)) own.push_back(std::string(name) + "=" + std::string(value));
  }
  for (const std::string& item : own) items.append(item).append(duration).append(" ");
}

}  // namespace

Requirement parse_requirement(std::string_view effective, std::string_view submitted, Bytes bare_unit) {
  Requirement requirement;
  for (const std::string_view text : {effective, submitted}) {
    requirement.compound |= text.find("} +") != std::string_view::npos || text.find("}+") != std::string_view::npos;
  }
  for_each_pair(effective, submitted, "rusage[",
                [&](std::string_view name, std::string_view value) { add_usage(name, value, bare_unit, requirement); });
  for_each_pair(effective, submitted, "span[", [&](std::string_view name, std::string_view value) {
    if (name == "hosts") requirement.one_host = value == "1";
    if (name == "ptile") requirement.cores_per_host = count_of(value);
  });
  for_each_pair(effective, submitted, "cu[", [&](std::string_view name, std::string_view /*value*/) {
    requirement.unit_exclusive = requirement.unit_exclusive || name == "excl";
  });
  for (const std::string_view text : {submitted, effective}) {
    if (const auto found = sections(text, "affinity["); !found.empty()) requirement.affinity = trim(found.front());
  }
  return requirement;
}

std::string shared_resources_in(std::string_view effective, std::string_view submitted) {
  constexpr std::string_view opening = "rusage[";
  std::string items;
  for (const std::string_view section :
       sections(effective.find(opening) != std::string_view::npos ? effective : submitted, opening)) {
    for (const std::string_view group : split(section, ",")) add_items(group, items);
  }
  return items;
}

}  // namespace joulesim::lsf
