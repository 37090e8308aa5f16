#include "results/compare/sample_bytes.hpp"

#include <array>
#include <bit>
#include <stdexcept>

namespace joulesim {
namespace {

template <class Value>
void put(std::string& bytes, const Value& value) {
  bytes.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

void put_text(std::string& bytes, const std::string& text) {
  put(bytes, text.size());
  bytes += text;
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw std::logic_error("a worker's answer is cut off");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

template <class Value>
Value take(std::string_view& bytes) {
  std::array<char, sizeof(Value)> raw{};
  take_bytes(bytes, raw.size()).copy(raw.data(), raw.size());
  return std::bit_cast<Value>(raw);
}

std::string_view take_text(std::string_view& bytes) { return take_bytes(bytes, take<std::size_t>(bytes)); }

void put_figures(std::string& bytes, const Figures& figures) {
  put(bytes, figures.entries().size());
  for (const auto& [name, value] : figures.entries()) {
    put_text(bytes, name);
    put(bytes, value);
  }
}

Figures take_figures(std::string_view& bytes) {
  Figures figures;
  for (auto count = take<std::size_t>(bytes); count > 0; --count) {
    const std::string_view name = take_text(bytes);
    figures.set(name, take<double>(bytes));
  }
  return figures;
}

}  // namespace

std::string to_bytes(const Sample& sample) {
  std::string bytes;
  put(bytes, sample.workload);
  put(bytes, sample.runtimes);
  put(bytes, sample.hosts_come_or_go);
  put(bytes, sample.afterwards.size());
  for (const RestRecord& row : sample.afterwards) put(bytes, row);
  for (const auto& [group, part] : sample.parts) {
    put(bytes, group.kind);
    put_text(bytes, group.name);
    put(bytes, part.schedule);
    put_figures(bytes, part.figures);
    put(bytes, part.blocks.size());
    for (const Figures& block : part.blocks) put_figures(bytes, block);
  }
  return bytes;
}

Sample sample_from(std::string_view bytes) {
  Sample sample{.workload = take<std::uint64_t>(bytes),
                .runtimes = take<std::uint64_t>(bytes),
                .hosts_come_or_go = take<bool>(bytes)};
  for (auto rows = take<std::size_t>(bytes); rows > 0; --rows) sample.afterwards.push_back(take<RestRecord>(bytes));
  while (!bytes.empty()) {
    Sample::Part& part = sample.parts[{take<Group::Kind>(bytes), std::string(take_text(bytes))}];
    part.schedule = take<std::uint64_t>(bytes);
    part.figures = take_figures(bytes);
    for (auto blocks = take<std::size_t>(bytes); blocks > 0; --blocks) part.blocks.push_back(take_figures(bytes));
  }
  return sample;
}

}  // namespace joulesim
