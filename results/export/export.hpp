// A results file in the forms that other tools read.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "models/job.hpp"

namespace joulesim {

enum class ExportFormat : std::uint8_t { csv, jsonl, swf, batsim };

// How an export in SWF begins.
inline constexpr std::string_view swf_opening = "; Version: 2.2\n; Note: Simulated by joulesim";

// Hears the text, a piece at a time.
using TextSink = std::function<void(std::string_view)>;

struct Export {
  ExportFormat format = ExportFormat::csv;
  bool anonymize = false;
  TextSink sink;
};

// These take a results file, and throw InputError.
void export_table(const std::string& path, const std::string& table, const Export& to);
void export_swf(const std::string& path, const Export& to);
void export_batsim(const std::string& path, const Export& to);

// The jobs as they were recorded, as a job table.
void export_workload(const Workload& workload, const Export& to);

// Quoted where needed, and with an apostrophe before what a spreadsheet would take for a formula.
std::string csv_cell(std::string_view text);
// As short as reads back the same, and empty for NaN.
std::string csv_number(double value);

}  // namespace joulesim
