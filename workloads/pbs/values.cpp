#include "workloads/pbs/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "text/parse.hpp"

namespace joulesim::pbs {
namespace {

std::int64_t count_or(std::string_view text, std::int64_t otherwise) {
  return std::clamp<std::int64_t>(parse_integer(text).value_or(otherwise), 0, 1'000'000);
}

std::int64_t slots_in(std::string_view processors) {
  if (processors.find('*') != std::string_view::npos) return count_or(processors.substr(processors.find('*') + 1), 1);
  std::int64_t slots = 0;
  for (std::string_view range : split(processors, ",")) {
    const std::int64_t first = count_or(take_until(range, "-"), 0);
    slots += std::max(first, count_or(range, first)) - first + 1;
  }
  return std::max<std::int64_t>(slots, 1);
}

}  // namespace

std::optional<Bytes> parse_memory(std::string_view text, Bytes bare_unit) {
  if (!text.ends_with('w') && !text.ends_with('W')) return parse_size(text, bare_unit);
  const auto words = parse_size(text.substr(0, text.size() - 1));
  return words ? checked_size(8, *words) : std::nullopt;
}

NodeRequest parse_node_request(std::string_view text) {
  NodeRequest request;
  const std::vector<std::string_view> parts = split(take_until(text, "#"), "+");
  request.is_exclusive = text == "excl";
  std::set<std::string_view> common;
  for (std::string_view part : parts) {
    const bool is_first = request.hosts == 0;
    const std::int64_t hosts = count_or(take_until(part, ":"), 1);  // Or else it names a host.
    std::int64_t each = 1;
    std::int64_t gpus = 0;
    std::set<std::string_view> properties;
    for (std::string_view value : split(part, ":")) {
      const std::string_view name = take_until(value, "=");
      if (name == "ppn") each = count_or(value, 1);
      if (name == "gpus") gpus = count_or(value, 0);
      const bool is_gpu_mode = gpus > 0 && (name.starts_with("exclusive_") || name == "shared" || name == "default");
      if (value.empty() && !is_gpu_mode && (is_first || common.contains(name))) properties.insert(name);
    }
    common = std::move(properties);
    request.gpus = is_first ? gpus : std::min(request.gpus, gpus);
    request.hosts += hosts;
    request.cores = std::min<std::int64_t>(request.cores + hosts * each, INT32_MAX);
  }
  request.constraint = fmt::to_string(fmt::join(common, "&"));
  return request;
}

std::int64_t list_hosts(std::string_view exec_host, HostListWriter& hosts) {
  hosts.clear();
  std::int64_t all = 0;
  while (!exec_host.empty()) {
    std::string_view processors = take_until(exec_host, "+");
    const std::string_view host = take_until(processors, "/");
    const std::int64_t slots = slots_in(processors);
    if (host.empty() || slots == 0) continue;
    hosts.add(host, slots);
    all += slots;
  }
  return all;
}

}  // namespace joulesim::pbs
