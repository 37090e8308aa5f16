#include "features/host_features/constraint.hpp"

#include <algorithm>

#include "text/parse.hpp"

namespace joulesim {
namespace {

class ConstraintParser {
 public:
  ConstraintParser(std::string_view text, std::int32_t hosts,
                   const std::function<HostMask(std::string_view)>& hosts_with)
      : rest_(text), hosts_(hosts), hosts_with_(hosts_with) {}

  std::optional<HostMask> whole() {
    auto mask = sequence(0);
    return trim(rest_).empty() ? mask : std::nullopt;
  }

 private:
  bool take(std::string_view any_of) {
    rest_ = trim(rest_);
    const bool found = !rest_.empty() && any_of.find(rest_.front()) != std::string_view::npos;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view word() {
    rest_ = trim(rest_);
    const std::string_view found = rest_.substr(0, rest_.find_first_of("&,|()[]*! "));
    rest_.remove_prefix(found.size());
    return found;
  }

  std::optional<HostMask> sequence(int depth) {
    auto mask = term(depth);
    while (mask) {
      const bool is_and = take("&,");
      if (!is_and && !take("|")) break;
      const auto other = term(depth);
      if (!other) return std::nullopt;
      for (const HostId host : mask->ids())
        (*mask)[host] = is_and ? std::min((*mask)[host], (*other)[host]) : std::max((*mask)[host], (*other)[host]);
    }
    return mask;
  }

  std::optional<HostMask> term(int depth) {
    constexpr int deepest = 50;
    const bool is_negated = take("!");
    std::optional<HostMask> mask;
    if (take("([")) {
      if (depth < deepest) mask = sequence(depth + 1);
      if (!take(")]")) return std::nullopt;
    } else if (const std::string_view name = word(); !name.empty()) {
      mask = hosts_with_(name);
    }
    if (!mask) return std::nullopt;
    const auto count = take("*") ? parse_integer(word()) : hosts_;
    if (!count) return std::nullopt;
    for (std::uint8_t& meets : *mask) meets = *count < hosts_ || (meets != 0) != is_negated ? 1 : 0;
    return mask;
  }

  std::string_view rest_;
  std::int32_t hosts_;
  const std::function<HostMask(std::string_view)>& hosts_with_;
};

}  // namespace

std::optional<HostMask> hosts_meeting(std::string_view constraint, std::int32_t hosts,
                                      const std::function<HostMask(std::string_view)>& hosts_with) {
  constexpr std::size_t longest = 1024;
  return constraint.size() <= longest ? ConstraintParser(constraint, hosts, hosts_with).whole() : std::nullopt;
}

}  // namespace joulesim
