#include "workloads/sge/category.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "text/parse.hpp"
#include "workloads/requests/parsers.hpp"

namespace joulesim::sge {
namespace {

// In each list, the first that a job gives counts.
constexpr std::array<std::string_view, 2> limit_names{"h_rt", "s_rt"};
constexpr std::array<std::string_view, 9> memory_names{"h_vmem",       "mem_free", "m_mem_free", "mem_requested", "mem",
                                                       "virtual_free", "h_rss",    "h_data",     "s_vmem"};
constexpr std::array<std::string_view, 6> gpu_names{"gpu", "gpus", "ngpus", "num_gpu", "gpu_card", "nvidia_gpu"};
constexpr std::array<std::string_view, 2> exclusive_names{"exclusive", "excl"};

struct Resource {
  std::string name;  // In lower case.
  std::string_view spelled;
  std::string_view value;
};

// The items of every such option that is not under `-soft`.
std::vector<std::string_view> hard_items(std::string_view text, std::string_view option) {
  std::vector<std::string_view> items;
  bool hard = true;
  while (!text.empty()) {
    const std::string_view word = take_until(text, " ");
    if (word == "-soft" || word == "-hard" || word == "-scope") hard = word != "-soft";
    if (word != option || !hard) continue;
    text = trim(text);
    std::ranges::copy(split(take_until(text, " "), ","), std::back_inserter(items));
  }
  return items;
}

std::vector<Resource> hard_resources(std::string_view text) {
  std::vector<Resource> resources;
  for (std::string_view pair : hard_items(text, "-l")) {
    const std::string_view name = take_until(pair, "=");
    resources.push_back({to_lower(name), name, pair});
  }
  return resources;
}

std::string hard_queues(std::string_view text) {
  std::string queues;
  for (const std::string_view instance : hard_items(text, "-q"))
    queues.append(queues.empty() ? "" : ",").append(instance.starts_with('@') ? "*" : "").append(instance);
  return queues.empty() ? "*" : queues;
}

// Univa records six words: strategy, amount, first socket, first core, step, and the explicit list.
std::string binding_in(std::string_view text) {
  const std::vector<std::string_view> all = split(text, " ");
  std::vector<std::string_view> words(std::ranges::find(all, "-binding"), all.end());
  if (words.empty()) return {};
  words.resize(7);
  const std::string_view strategy = words[1];
  if (strategy == "no_job_binding" || strategy == "NONE") return {};
  if (strategy == "set" || strategy == "env" || strategy == "pe") return std::string(words[2]);
  if (strategy.find(':') != std::string_view::npos) return std::string(strategy);
  if (strategy == "explicit") return std::string(words[6]);
  const std::string start = strategy.ends_with("_automatic") ? "" : fmt::format(":{},{}", words[3], words[4]);
  if (strategy.starts_with("striding")) return fmt::format("striding:{}:{}{}", words[2], words[5], start);
  return strategy.starts_with("linear") ? fmt::format("linear:{}{}", words[2], start) : std::string(strategy);
}

// sge_types(5): upper-case suffixes are powers of 1024, lower-case ones of 1000.
std::optional<Bytes> parse_memory(std::string_view text, Bytes bare_unit) {
  const std::size_t power = text.empty() ? std::string_view::npos : std::string_view("kmgt").find(text.back());
  if (power == std::string_view::npos) return parse_size(text, bare_unit);
  text.remove_suffix(1);
  return parse_size(text, Bytes{std::llrint(std::pow(1000, power + 1))});
}

// "1::" is an hour: a part that is left out is zero.
std::optional<Duration> parse_limit(std::string_view text) {
  std::string filled;
  for (const char c : text) filled += c == ':' && (filled.empty() || filled.back() == ':') ? "0:" : std::string(1, c);
  if (filled.ends_with(':')) filled += '0';
  const auto limit = parse_duration(filled);
  return limit > Duration{} ? limit : std::nullopt;
}

std::optional<std::int32_t> parse_gpus(std::string_view text) {
  const auto count = text.empty() || to_lower(text) == "true" ? 1.0 : parse_number(take_until(text, "("));
  if (!count || *count < 0 || *count > 1e6) return std::nullopt;
  return static_cast<std::int32_t>(std::ceil(*count));
}

// Returns the first value that parses among the resources of these names. Only those that do not parse remain.
template <class Parse>
auto extract(std::vector<Resource>& resources, std::span<const std::string_view> names, Parse parse) {
  decltype(parse("")) result;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(resources, name, &Resource::name);
    if (found == resources.end()) continue;
    const auto value = parse(found->value);
    if (!result) result = value;
    if (value || to_lower(found->value) == "infinity") resources.erase(found);
  }
  return result;
}

}  // namespace

Category parse_category(std::string_view text, Bytes bare_unit, std::string_view memory_resource) {
  std::vector<Resource> resources = hard_resources(text);
  const auto memory = [&](std::string_view value) { return parse_memory(value, bare_unit); };
  const auto flag = [](std::string_view value) { return value.empty() ? true : parse_boolean(value); };
  Category category{
      .limit = extract(resources, limit_names, parse_limit),
      .memory =
          extract(resources, memory_resource.empty() ? memory_resources() : std::span(&memory_resource, 1), memory)
              .value_or(Bytes{}),
      .gpus = extract(resources, gpu_names, parse_gpus).value_or(0),
      .exclusive = extract(resources, exclusive_names, flag).value_or(false),
      .queues = hard_queues(text),
      .binding = binding_in(text)};
  try {
    if (!category.binding.empty()) parse_binding(category.binding);
  } catch (const Damage&) {
    category.binding.clear();
    category.other_resources.emplace_back("a -binding that does not parse");
  }
  for (const Resource& resource : resources) {
    category.other_resources.push_back(resource.spelled);
    category.resources +=
        fmt::format("{}={} ", resource.spelled, to_lower(resource.value) == "false" ? "0" : resource.value);
  }
  return category;
}

std::span<const std::string_view> memory_resources() { return memory_names; }

bool is_gpu_resource(std::string_view name) { return std::ranges::count(gpu_names, name) > 0; }

PeShape guess_pe_shape(std::string_view name) {
  constexpr std::array<std::string_view, 12> one_host{"smp",    "thread", "openmp", "omp",       "shared",  "shm",
                                                      "serial", "local",  "single", "multicore", "onenode", "pe_slots"};
  const std::string lower = to_lower(name);
  if (lower.find("mpi") != std::string::npos) return {};
  for (const std::string_view word : one_host) {
    // "omp" must open a word, or "compute" would match.
    for (std::size_t found = lower.find(word); found != std::string::npos; found = lower.find(word, found + 1)) {
      if (word != "omp" || found == 0 || lower[found - 1] < 'a') return {.hosts = 1};
    }
  }
  return {};
}

}  // namespace joulesim::sge
