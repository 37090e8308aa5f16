#include "scenario/site_files.hpp"

#include <filesystem>

#include "policies/registry.hpp"
#include "workloads/io/paths.hpp"
#include "workloads/lsf/threshold_file.hpp"

namespace joulesim {

std::string resolve_path(Setting& table, std::string_view key, const std::string& folder) {
  namespace fs = std::filesystem;
  const Setting value = table.require(key, R"("FILE")");
  const std::string text = expand_home(value.as_text());
  if (text.empty()) value.fail("is empty", "Name a file.");
  std::error_code error;
  const bool as_typed =
      value.origin().command_line && (fs::exists(text, error) || !fs::exists(fs::path(folder) / text, error));
  std::string path = fs::absolute(as_typed ? fs::path(text) : fs::path(folder) / text);
  table.set(key, {path, value.origin()});
  return path;
}

void expand_lsb_threshold(Setting& scenario, const std::string& folder, std::vector<InputRecord>& inputs) {
  Setting* table = scenario.find("frequency");
  if (table == nullptr || table->find("lsb_threshold") == nullptr || table->find("policy") == nullptr) return;
  const PolicyInfo* policy = find_policy(Decision::frequency, table->find("policy")->as_text());
  if (policy == nullptr || !policy->declares("lsb_threshold")) return;  // Checking the table will say so.
  const lsf::ThresholdFile file = lsf::read_threshold_file(resolve_path(*table, "lsb_threshold", folder));
  inputs.push_back(file.input);
  for (const Setting& value : file.values.members()) {
    if (policy->declares(value.key()) && table->find(value.key()) == nullptr) table->set(value.key(), value);
  }
}

}  // namespace joulesim
