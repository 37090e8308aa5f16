#include "results/stored_run.hpp"

#include <filesystem>
#include <fstream>

#include "models/text/error.hpp"
#include "models/version.hpp"
#include "results/results_file.hpp"
#include "results/tags/tags_table.hpp"

namespace joulesim {
namespace {

template <class Read>
auto read_from(const std::string& path, Read read) {
  std::error_code error;
  if (!std::filesystem::exists(path, error)) throw InputError(path, "no such file", "Check the path.");
  try {
    const hdf5::Reader file(path);
    require_known_format(path, file.attribute("format_version"), results_format_version);
    return read(file);
  } catch (const std::system_error&) {
    throw InputError(path, "is damaged, unreadable, or no results file", "Give the .h5 file of a run.");
  }
}

}  // namespace

bool is_hdf5_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "\x89HDF";
}

StoredRun read_stored_run(const std::string& path) {
  return read_from(path, [](const hdf5::Reader& file) {
    StoredRun run{
        file.text("scenario"), {}, read_tags(file, true), file.reals("jobs", "start_s"), file.reals("jobs", "end_s")};
    const auto paths = file.texts("inputs", "path");
    const auto formats = file.texts("inputs", "format");
    const auto hashes = file.texts("inputs", "hash");
    for (std::size_t row = 0; row < paths.size(); ++row)
      run.inputs.push_back({paths[row], formats[row], {}, hashes[row]});
    return run;
  });
}

std::vector<EnergyTag> read_tags_from_results(const std::string& path) {
  return read_from(path, [](const hdf5::Reader& file) { return read_tags(file, false); });
}

}  // namespace joulesim
