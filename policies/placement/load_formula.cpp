#include "policies/placement/load_formula.hpp"

#include <map>

#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

LoadValue load_value_named(std::string_view name, const Setting& setting) {
  using enum LoadValue;
  static const std::map<std::string_view, LoadValue> known{{"load_short", load_short},
                                                           {"load_medium", load_medium},
                                                           {"load_avg", load_medium},
                                                           {"load_long", load_long},
                                                           {"np_load_short", np_load_short},
                                                           {"np_load_medium", np_load_medium},
                                                           {"np_load_avg", np_load_medium},
                                                           {"np_load_long", np_load_long},
                                                           {"cpu", cpu},
                                                           {"num_proc", num_proc},
                                                           {"m_core", num_proc},
                                                           {"slots", slots},
                                                           {"mem_free", mem_free},
                                                           {"virtual_free", mem_free},
                                                           {"mem_used", mem_used},
                                                           {"virtual_used", mem_used},
                                                           {"mem_total", mem_total}};
  const auto found = known.find(name.substr(name.starts_with('$') ? 1 : 0));
  if (found == known.end())
    setting.fail("has " + quote(name) + ", which is no load value that is simulated",
                 "Use np_load_avg, load_avg, cpu, num_proc, slots, mem_free or mem_used.");
  return found->second;
}

// A term is a load value, a number, or a product of the two. A number alone orders no hosts.
void add_load_term(std::string_view term, double weight, const Setting& formula, LoadValues& weights) {
  std::optional<LoadValue> value;
  for (const std::string_view factor : split(term, "* ")) {
    if (const auto number = parse_number(factor)) {
      weight *= *number;
    } else if (std::exchange(value, load_value_named(factor, formula))) {
      formula.fail("multiplies two load values", "Give a sum, as in \"np_load_avg*2-slots\".");
    }
  }
  if (value) weights.of(*value) += weight;
}

}  // namespace

LoadValues read_load_formula(const Setting& formula) {
  LoadValues weights{};
  const std::string text = formula.as_text();
  for (std::size_t at = 0; at < text.size();) {
    const bool has_sign = text[at] == '-' || text[at] == '+';
    const std::size_t end = std::min(text.find_first_of("+-", at + 1), text.size());
    const std::size_t begin = at + (has_sign ? 1 : 0);
    add_load_term(std::string_view(text).substr(begin, end - begin), text[at] == '-' ? -1 : 1, formula, weights);
    at = end;
  }
  return weights;
}

LoadValues read_load_adjustments(const Setting& adjustments) {
  LoadValues amounts{};
  const std::string text = adjustments.as_text();
  if (to_lower(text) == "none") return amounts;
  for (std::string_view amount : split(text, ", ")) {
    const LoadValue value = load_value_named(take_until(amount, "="), adjustments);
    const auto size = parse_size(amount, Bytes{1});
    if (!size && !parse_number(amount))
      adjustments.fail("cannot be " + quote(text), "Give it like \"np_load_avg=0.50\", or NONE.");
    amounts.of(value) = parse_number(amount).value_or(static_cast<double>(size.value_or(Bytes{}).value));
  }
  return amounts;
}

}  // namespace joulesim
