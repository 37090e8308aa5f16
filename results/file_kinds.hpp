// The kinds of file that joulesim writes, and how OutputFile recognizes each kind by its content.
#pragma once

#include <string>

#include "results/export/export.hpp"
#include "results/output_file.hpp"

namespace joulesim {

FileKind results_kind();
FileKind sweep_kind();
// A plan's file has the layout of a sweep's file, but holds only the points that the search tried.
FileKind plan_kind();
FileKind report_kind();
FileKind export_kind(ExportFormat format);
FileKind junit_kind();
FileKind markdown_kind();
// Users edit scenarios, so no existing file counts as one that may be replaced.
FileKind scenario_kind();

// Any file that begins with `opening`.
FileKind text_kind(std::string noun, std::string opening, std::vector<std::string> extensions = {});

}  // namespace joulesim
