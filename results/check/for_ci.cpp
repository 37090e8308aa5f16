#include "results/check/for_ci.hpp"

#include <fmt/core.h>

#include <array>
#include <pugixml.hpp>
#include <sstream>

#include "text/strings.hpp"

namespace joulesim {
namespace {

using Status = RuleResult::Status;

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

std::vector<std::string> notes_of(const CheckOutcome& outcome) {
  std::vector<std::string> notes = outcome.warnings;
  notes.insert(notes.end(), outcome.caveats.begin(), outcome.caveats.end());
  return notes;
}

struct Counts {
  std::int64_t tests = 0, failures = 0, errors = 0, skipped = 0;
};

pugi::xml_node add_suite(pugi::xml_document& document, std::string_view scenario, const Counts& counts) {
  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  set(suite, "name", fmt::format("{} {}", junit_suite, scenario));
  for (const pugi::xml_node node : {suites, suite}) {
    set(node, "tests", std::to_string(counts.tests));
    set(node, "failures", std::to_string(counts.failures));
    set(node, "errors", std::to_string(counts.errors));
    set(node, "skipped", std::to_string(counts.skipped));
  }
  return suite;
}

std::string text_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

// Escapes markup as HTML entities, since a backslash would not keep GitHub from linking addresses and mentions.
std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("\\`*[]<>&|~#!@:$").find(c) != std::string_view::npos ||
                           (c == '_' && (out.empty() || std::isalnum(static_cast<unsigned char>(out.back())) == 0));
    out += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return out;
}

// Formats a code span for a table cell. Within a span, only the table's "|" needs escaping.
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
  pugi::xml_node suite = add_suite(document, outcome.scenario,
                                   {.tests = std::ssize(outcome.rule_results),
                                    .failures = outcome.count(Status::broken),
                                    .skipped = outcome.count(Status::inconclusive)});
  for (const RuleResult& rule_result : outcome.rule_results) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", outcome.scenario);
    set(test, "name", rule_result.rule.text);
    constexpr std::array children{"system-out", "skipped", "failure"};
    pugi::xml_node detail = test.append_child(children.at(static_cast<std::size_t>(rule_result.status)));
    const std::string text = (rule_result.status == Status::inconclusive ? "inconclusive: " : "") + rule_result.figures;
    if (rule_result.status != Status::passed) set(detail, "message", text);
    detail.text().set(xml_text(text).c_str());
  }
  std::string warnings;
  for (const std::string& note : notes_of(outcome)) warnings += xml_text(note) + "\n";
  if (!warnings.empty()) suite.append_child("system-err").text().set(warnings.c_str());
  return text_of(document);
}

std::string error_as_junit(std::string_view scenario, std::string_view message) {
  pugi::xml_document document;
  pugi::xml_node test = add_suite(document, scenario, {.tests = 1, .errors = 1}).append_child("testcase");
  set(test, "classname", scenario);
  set(test, "name", "the check runs");
  pugi::xml_node error = test.append_child("error");
  set(error, "message", message);
  error.text().set(xml_text(message).c_str());
  return text_of(document);
}

std::string error_as_markdown(std::string_view scenario, std::string_view message) {
  return fmt::format("{}: {}\n\n❌ **No rule was checked.**\n\n> {}\n", markdown_opening, markdown_text(scenario),
                     markdown_text(message));
}

std::string to_markdown(const CheckOutcome& outcome) {
  constexpr std::array marks{"✅ passed", "❔ inconclusive", "❌ **broken**"};
  std::string text =
      fmt::format("{}: {}\n\n**{}**", markdown_opening, markdown_text(outcome.scenario), outcome.conclusion());
  if (!outcome.baseline.empty()) text += " The baseline is " + markdown_text(outcome.baseline) + ".";
  text += "\n\n| Result | Rule | Figures |\n|---|---|---|\n";
  for (const RuleResult& rule_result : outcome.rule_results) {
    text += fmt::format("| {} | {} | {} |\n", marks.at(static_cast<std::size_t>(rule_result.status)),
                        code_span(rule_result.rule.text), markdown_text(rule_result.figures));
  }
  for (const std::string& note : notes_of(outcome)) text += "\n> " + markdown_text(note) + "\n";
  return text;
}

}  // namespace joulesim
