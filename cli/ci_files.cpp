#include "cli/ci_files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "models/text/error.hpp"
#include "results/check/for_ci.hpp"
#include "results/file_kinds.hpp"

namespace joulesim::cli {
namespace {

// A file that does not exist says nothing wrong. If the guard refuses, the check's own error is the one to report.
void if_it_exists(const std::optional<std::string>& path, const std::function<void()>& write) {
  std::error_code error;
  if (!path || !std::filesystem::exists(*path, error)) return;
  try {
    write();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

// GitHub's summary of a step is added to, and not replaced.
bool CiFiles::writes_step_summary() const {
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");  // NOLINT(concurrency-mt-unsafe)
  return summary != nullptr && markdown_path == summary;
}

OutputFile CiFiles::junit_file(bool force, const std::vector<std::string>& inputs) const {
  return {{junit_path.value_or(""), force, "--junit"}, junit_kind(), inputs};
}

OutputFile CiFiles::markdown_file(bool force, const std::vector<std::string>& inputs) const {
  return {{markdown_path.value_or(""), force || writes_step_summary(), "--markdown"}, markdown_kind(), inputs};
}

void CiFiles::write_markdown(const OutputFile& file, const std::string& text) const {
  std::string before;
  if (writes_step_summary()) {
    std::ifstream summary(file.path(), std::ios::binary);
    before.assign(std::istreambuf_iterator<char>(summary), {});
  }
  file.write_text(before.empty() ? text : before + "\n" + text);
}

void CiFiles::withdraw_earlier_outcome(std::string_view scenario) const {
  CiFiles earlier;
  earlier.junit_path = junit_path;
  if (!writes_step_summary()) earlier.markdown_path = markdown_path;
  earlier.write_error(scenario, "The check was begun, and has not finished.");
}

void CiFiles::claim(std::vector<std::string> inputs, bool force) {
  if (junit_path) {
    junit_ = junit_file(force, inputs);
    inputs.push_back(*junit_path);
  }
  if (markdown_path) markdown_ = markdown_file(force, inputs);
}

void CiFiles::write(const CheckOutcome& outcome) const {
  if (junit_) junit_->write_text(to_junit(outcome));
  if (markdown_) write_markdown(*markdown_, to_markdown(outcome));
}

void CiFiles::write_error(std::string_view scenario, std::string_view message) const {
  if_it_exists(junit_path,
               [&] { (junit_ ? *junit_ : junit_file(false, {})).write_text(error_as_junit(scenario, message)); });
  if_it_exists(markdown_path, [&] {
    write_markdown(markdown_ ? *markdown_ : markdown_file(false, {}), error_as_markdown(scenario, message));
  });
}

}  // namespace joulesim::cli
