// Any table as CSV or JSON Lines.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "results/export/export.hpp"
#include "results/export/pseudonyms.hpp"
#include "results/stored/open.hpp"
#include "text/error.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

using hdf5::Field;
using hdf5::Frame;

std::string json_text(const std::string& text) { return nlohmann::json(text).dump(); }

std::string json_number(double value) { return std::isfinite(value) ? fmt::format("{}", value) : "null"; }

// The field's texts must already be escaped.
void append_cell(const Field& field, std::size_t row, bool as_json, std::string& out) {
  if (const auto* texts = std::get_if<hdf5::Texts>(&field.values)) {
    out += (*texts)[row];
  } else if (const auto* reals = std::get_if<hdf5::Reals>(&field.values)) {
    out += as_json ? json_number((*reals)[row]) : csv_number((*reals)[row]);
  } else {
    out += std::to_string(std::get<hdf5::Integers>(field.values)[row]);
  }
}

std::string lines_of(Frame frame, bool as_json) {
  for (Field& field : frame.fields) {
    field.name = as_json ? json_text(field.name) + ":" : "";
    if (auto* texts = std::get_if<hdf5::Texts>(&field.values)) {
      for (std::string& text : texts->distinct) text = as_json ? json_text(text) : csv_cell(text);
    }
  }
  std::string out;
  for (std::size_t row = 0; row < frame.rows; ++row) {
    if (as_json) out += '{';
    for (const Field& field : frame.fields) {
      append_cell(field, row, as_json, out += field.name);
      out += ',';
    }
    out.pop_back();
    out += as_json ? "}\n" : "\n";
  }
  return out;
}

std::string header_of(const Frame& frame) {
  std::string line;
  for (const Field& field : frame.fields) line += csv_cell(field.name) + (&field == &frame.fields.back() ? '\n' : ',');
  return line;
}

// Every text is replaced, but for those of columns that are known to hold only joulesim's own words.
class Anonymizer {
 public:
  Anonymizer(const hdf5::Reader& file, std::string table) : table_(std::move(table)) {
    if (table_ == "inputs" || table_ == "assumptions" || table_ == "caveats" || table_ == "warnings")
      throw InputError("--anonymize", "cannot tell the names in the texts of " + table_, "Leave that table out.");
    if (file.has_attribute("sweep_id"))
      throw InputError("--anonymize", "cannot tell the names in the keys of a sweep",
                       "Leave it out, and check them yourself.");
    // So that a user has one name in all tables.
    if (!file.has("jobs")) return;
    for (const std::string& user : file.frame("jobs", {"user"}).take<hdf5::Texts>("user").distinct) {
      names_.of("user", user);
      if (table_ == "usage") users_.insert(user);
    }
  }

  void apply(Frame& frame) {
    const auto own_words = split(
        "state power_state status month origin cores cores_held sockets numa_nodes cpuset memory_bytes gpus mig", " ");
    for (Field& field : frame.fields) {
      auto* texts = std::get_if<hdf5::Texts>(&field.values);
      if (texts == nullptr || std::ranges::count(own_words, field.name) > 0) continue;
      const std::string kind =
          field.name != "name" ? field.name : table_.substr(0, table_.size() - (table_.ends_with('s') ? 1 : 0));
      for (std::string& text : texts->distinct) text = names_.of(users_.contains(text) ? "user" : kind, text);
    }
  }

 private:
  std::string table_;
  Pseudonyms names_;
  std::set<std::string> users_;  // Only for /usage, whose `name` column mixes users and other share-tree leaves.
};

}  // namespace

std::string csv_cell(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(' '), text.size()), 1);
  const bool is_formula = start.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

void export_table(const std::string& path, const std::string& table, const Export& to) {
  constexpr std::size_t block = 50'000;
  with_results_file(path, [&](const hdf5::Reader& file) {
    const std::vector<std::string> tables = file.tables();
    if (std::ranges::count(tables, table) == 0) {
      throw InputError(path, "has no table " + quote(table),
                       printable(suggest(table, std::vector<std::string_view>(tables.begin(), tables.end()))));
    }
    std::optional<Anonymizer> anonymizer;
    if (to.anonymize) anonymizer.emplace(file, table);
    if (to.format == ExportFormat::csv) to.sink(header_of(file.frame(table.c_str(), {}, 0, 0)));
    for (std::size_t first = 0; first < file.rows(table.c_str()); first += block) {
      Frame frame = file.frame(table.c_str(), {}, first, block);
      if (anonymizer) anonymizer->apply(frame);
      to.sink(lines_of(std::move(frame), to.format == ExportFormat::jsonl));
    }
  });
}

}  // namespace joulesim
