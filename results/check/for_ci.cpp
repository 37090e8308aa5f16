#include "results/check/for_ci.hpp"

#include <fmt/core.h>

#include <array>
#include <pugixml.hpp>
#include <sstream>

#include "models/text/strings.hpp"

namespace joulesim {
namespace {

using Status = Ruling::Status;

// XML has no way to write U+FFFE and U+FFFF.
std::string xml_text(std::string_view text) {
  std::string shown = printable(text);
  for (const char* illegal : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = shown.find(illegal, at)) != std::string::npos;) shown.replace(at, 3, "\xEF\xBF\xBD");
  }
  return shown;
}

void set(pugi::xml_node node, const char* name, std::string_view text) {
  node.append_attribute(name).set_value(xml_text(text).c_str());
}

void set_counts(pugi::xml_node node, const CheckOutcome& outcome) {
  set(node, "tests", std::to_string(outcome.rulings.size()));
  set(node, "failures", std::to_string(outcome.count(Status::broken)));
  set(node, "errors", "0");
  set(node, "skipped", std::to_string(outcome.count(Status::inconclusive)));
}

// Entities, since a backslash would not keep GitHub from making links of addresses and mentions.
std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("\\`*[]<>&|~#!@:$").find(c) != std::string_view::npos ||
                           (c == '_' && (out.empty() || std::isalnum(static_cast<unsigned char>(out.back())) == 0));
    out += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return out;
}

// Nothing within it is markup, but for the table's own bar.
std::string code_span(std::string_view text) {
  std::string fence = "`";
  std::string inner;
  for (const char c : printable(text)) inner += c == '|' ? "\\|" : std::string(1, c);
  if (text.find("\\|") != std::string_view::npos) return markdown_text(text);
  while (inner.find(fence) != std::string::npos) fence += '`';
  return fence.size() == 1 ? fence + inner + fence : fence + " " + inner + " " + fence;
}

}  // namespace

std::string to_junit(const CheckOutcome& outcome) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  set_counts(suites, outcome);
  pugi::xml_node suite = suites.append_child("testsuite");
  set(suite, "name", "joulesim check " + outcome.scenario);
  set_counts(suite, outcome);
  for (const Ruling& ruling : outcome.rulings) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", outcome.scenario);
    set(test, "name", ruling.rule.text);
    constexpr std::array children{"system-out", "skipped", "failure"};
    pugi::xml_node detail = test.append_child(children.at(static_cast<std::size_t>(ruling.status)));
    const std::string text = (ruling.status == Status::inconclusive ? "inconclusive: " : "") + ruling.figures;
    if (ruling.status != Status::passed) set(detail, "message", text);
    detail.text().set(xml_text(text).c_str());
  }
  std::string warnings;
  for (const std::string& warning : outcome.warnings) warnings += xml_text(warning) + "\n";
  if (!warnings.empty()) suite.append_child("system-err").text().set(warnings.c_str());
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

std::string to_markdown(const CheckOutcome& outcome) {
  constexpr std::array marks{"✅ passed", "❔ inconclusive", "❌ **broken**"};
  std::string text =
      fmt::format("{}: {}\n\n**{}**", markdown_opening, markdown_text(outcome.scenario), outcome.conclusion());
  if (!outcome.baseline.empty()) text += " The baseline is " + markdown_text(outcome.baseline) + ".";
  text += "\n\n| Result | Rule | Figures |\n|---|---|---|\n";
  for (const Ruling& ruling : outcome.rulings) {
    text += fmt::format("| {} | {} | {} |\n", marks.at(static_cast<std::size_t>(ruling.status)),
                        code_span(ruling.rule.text), markdown_text(ruling.figures));
  }
  for (const std::string& warning : outcome.warnings) text += "\n> " + markdown_text(warning) + "\n";
  return text;
}

}  // namespace joulesim
