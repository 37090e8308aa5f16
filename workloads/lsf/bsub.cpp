#include "workloads/lsf/bsub.hpp"

#include <string>
#include <vector>

#include "text/parse.hpp"

namespace joulesim::lsf {
namespace {

// What follows each "#BSUB" that opens a line, without comments.
std::vector<std::string_view> bsub_lines(std::string_view script) {
  constexpr std::string_view marker = "#BSUB";
  std::vector<std::string_view> lines;
  for (std::size_t at = script.find(marker); at != std::string_view::npos; at = script.find(marker)) {
    const std::string_view before = script.substr(0, at);
    const std::size_t previous = before.find_last_not_of(" \t");
    const bool opens_line = previous == std::string_view::npos || before[previous] == ';' || before[previous] == '\n';
    script.remove_prefix(at + marker.size());
    std::string_view line = take_until(script, ";\n");
    if (opens_line) lines.push_back(take_until(line, "#"));  // Otherwise commented out, as in "##BSUB".
  }
  return lines;
}

}  // namespace

std::optional<std::string_view> bsub_option(std::string_view script, std::string_view option) {
  if (script.find(option) == std::string_view::npos) return std::nullopt;
  for (const std::string_view line : bsub_lines(script)) {
    const std::vector<std::string_view> words = split(line, " \t\r\"'");
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] == option && i + 1 < words.size()) return words[i + 1];
      const std::string_view glued = words[i].starts_with(option) ? words[i].substr(option.size()) : "";
      if (!glued.empty() && is_digit(glued.front())) return glued;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> gpu_option_in(std::string_view script) {
  const auto word = bsub_option(script, "-gpu");
  if (!word) return std::nullopt;
  const auto at = static_cast<std::size_t>(word->data() - script.data());
  if (script[at - 1] != '"' && script[at - 1] != '\'') return word;
  std::string_view rest = script.substr(at);
  return trim(take_until(rest, "\"';\n"));
}

std::optional<EasOption> eas_option(std::string_view script) {
  constexpr std::string_view opening = "eas(";
  if (script.find('(') == std::string_view::npos) return std::nullopt;
  for (const std::string_view line : bsub_lines(script)) {
    const std::size_t at = line.find(opening, line.find("-a"));
    if (at == std::string_view::npos || std::string_view(" \t\"'").find(line[at - 1]) == std::string_view::npos)
      continue;
    std::string_view rest = line.substr(at + opening.size());
    std::string_view arguments = take_until(rest, ")");
    const std::string_view tag = trim(take_until(arguments, ","));
    return EasOption{tag, trim(arguments)};
  }
  return std::nullopt;
}

std::optional<Frequency> parse_frequency(std::string_view text) {
  std::string number = to_lower(trim(text));
  double in_a_ghz = 1;
  if (number.ends_with("mhz")) in_a_ghz = 1e3;
  if (number.ends_with("khz")) in_a_ghz = 1e6;
  if (in_a_ghz > 1 || number.ends_with("ghz")) number.resize(number.size() - 3);
  const double ghz = parse_number(trim(number)).value_or(0) / in_a_ghz;
  return ghz >= lowest_ghz && ghz <= highest_ghz ? std::optional(from_ghz(ghz)) : std::nullopt;
}

std::optional<Duration> parse_run_limit(std::string_view text) {
  text = take_until(text, "/");  // A host or model to normalise by may follow.
  const auto hours = text.find(':') != std::string_view::npos ? parse_number(take_until(text, ":")) : 0.0;
  const auto minutes = parse_number(text);
  if (!hours || !minutes || *hours * 60 + *minutes <= 0) return std::nullopt;
  return checked_seconds((*hours * 60 + *minutes) * 60);
}

}  // namespace joulesim::lsf
