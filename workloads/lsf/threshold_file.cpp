#include "workloads/lsf/threshold_file.hpp"

#include <fmt/core.h>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/io/lines.hpp"
#include "workloads/lsf/bsub.hpp"

namespace joulesim::lsf {
namespace {

using Words = std::vector<std::string_view>;

// "-2", "-2%" or "-2 %": the sign is split off with the blanks.
Setting percent(std::string_view word, const std::string& where) {
  const auto number = parse_number(word);
  if (!number) throw InputError(where, quote(word) + " is not a number", "Give a percentage, such as 10 or -2.");
  return {*number, {where}};
}

void read_min_energy(const Words& words, const std::string& where, Setting& values) {
  if (words.size() != 2 || words[0] != "threshold_runtime_var") {
    throw InputError(where, "is not understood", "Min_Energy holds one line, like THRESHOLD_RUNTIME_VAR = 10.");
  }
  values.set("threshold_runtime_var", percent(words[1], where));
}

void read_min_time(const Words& words, const std::string& where, Setting& values) {
  if (words == Words{"cpu_freq", "runtime_var"}) return;
  const std::string number_and_unit = std::string(words[0]).append(words.size() == 3 ? words[1] : "");
  const auto frequency = words.size() == 2 || words.size() == 3 ? parse_frequency(number_and_unit) : std::nullopt;
  if (!frequency) throw InputError(where, "is not understood", "Min_Time holds rows like 2100000KHz -2.");
  Setting row(Setting::Table{}, {where});
  row.set("ghz", {to_ghz(*frequency), {where}});
  row.set("runtime_var", percent(words.back(), where));
  values.with_default("thresholds", Setting::List{}).append(std::move(row));
}

}  // namespace

Setting thresholds_in(const SiteText& file) {
  const std::string& path = file.path;
  Setting values;
  std::string section;
  bool any_section = false;
  for (const SiteLine& line : file.lines) {
    const std::string text = to_lower(line.text.substr(0, line.text.find('#')));
    const Words words = split(text, " \t=%");
    const std::string where = fmt::format("{}:{}", path, line.number);
    if (words.empty()) continue;
    if (section.empty() && (words == Words{"begin", "min_energy"} || words == Words{"begin", "min_time"})) {
      section = words[1];
      any_section = true;
    } else if (section.empty()) {
      throw InputError(where, "is outside any section", "Open one with Begin Min_Energy or Begin Min_Time.");
    } else if (words == Words{"end", section}) {
      section.clear();
    } else {
      (section == "min_energy" ? read_min_energy : read_min_time)(words, where, values);
    }
  }
  if (!section.empty())
    throw InputError(path, "ends within a section", "Close it with End Min_Energy or End Min_Time.");
  if (!any_section) throw InputError(path, "has no section Min_Energy or Min_Time", "Give LSF's lsb.threshold.");
  return values;
}

ThresholdFile read_threshold_file(const std::string& path) {
  Lines lines(path);
  Setting values = thresholds_in(read_site_text(lines, path));
  return {lines.describe("lsb.threshold"), std::move(values)};
}

}  // namespace joulesim::lsf
