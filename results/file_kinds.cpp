#include "results/file_kinds.hpp"

#include <nlohmann/json.hpp>

#include "results/check/for_ci.hpp"
#include "results/hdf5/reader.hpp"
#include "results/report/report.hpp"
#include "results/stored_run.hpp"

namespace joulesim {
namespace {

enum class Hdf5Content : std::uint8_t { foreign, run, sweep, plan };

Hdf5Content content_of(const std::string& path) {
  if (!is_hdf5_file(path)) return Hdf5Content::foreign;
  try {
    const hdf5::Reader file(path);
    if (!file.has_attribute("joulesim_version")) return Hdf5Content::foreign;
    if (!file.has_attribute("sweep_id")) return Hdf5Content::run;
    return file.has_attribute("is_plan") ? Hdf5Content::plan : Hdf5Content::sweep;
  } catch (const std::system_error&) {
    return Hdf5Content::foreign;
  }
}

FileKind hdf5_kind(std::string noun, Hdf5Content content) {
  return {
      std::move(noun), {".h5", ".hdf5"}, [content](const std::string& path) { return content_of(path) == content; }};
}

// Returns the keys in the first line of a JSON Lines file.
std::vector<std::string> keys_of(const std::string& path) {
  const auto row = nlohmann::json::parse(first_line_of(path), nullptr, false);
  std::vector<std::string> keys;
  if (!row.is_object()) return keys;
  for (const auto& item : row.items()) keys.push_back(item.key());
  return keys;
}

}  // namespace

FileKind results_kind() { return hdf5_kind("results file", Hdf5Content::run); }
FileKind sweep_kind() { return hdf5_kind("file of a sweep", Hdf5Content::sweep); }
FileKind plan_kind() { return hdf5_kind("file of a plan", Hdf5Content::plan); }

FileKind text_kind(std::string noun, std::string opening, std::vector<std::string> extensions) {
  return {std::move(noun), std::move(extensions), [opening = std::move(opening)](const std::string& path) {
            return opening_of(path, opening.size()) == opening;
          }};
}

FileKind report_kind() { return text_kind("report", std::string(report_opening), {".html", ".htm"}); }

FileKind export_kind(ExportFormat format) {
  if (format == ExportFormat::swf) return text_kind("export in SWF", std::string(swf_opening), {".swf", ".txt"});
  if (format == ExportFormat::jsonl) {
    return {.noun = "export with the same keys",
            .extensions = {".jsonl", ".ndjson", ".json", ".txt"},
            .matches = [](const std::string& existing, const std::string& written) {
              return !keys_of(existing).empty() && keys_of(existing) == keys_of(written);
            }};
  }
  return {.noun = "export with the same header",
          .extensions = {".csv", ".txt"},
          .matches = [](const std::string& existing, const std::string& written) {
            return first_line_of(existing) == first_line_of(written);
          }};
}

FileKind junit_kind() {
  return {"JUnit file that check wrote", {".xml"}, [](const std::string& path) {
            const std::string opening = opening_of(path, 256);
            return opening.starts_with("<?xml") &&
                   opening.find("<testsuite name=\"" + std::string(junit_suite)) != std::string::npos;
          }};
}

FileKind markdown_kind() {
  return text_kind("Markdown file that check wrote", std::string(markdown_opening), {".md", ".txt"});
}

FileKind scenario_kind() {
  return {"file that init or fit may replace", {".toml", ".txt"}, [](const std::string&) { return false; }};
}

}  // namespace joulesim
