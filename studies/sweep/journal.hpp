// The runs of an unfinished sweep, in the folder FILE.parts/IDENTITY. Each process appends to files of its own, so
// nothing is locked, and a kill costs at most the line that was being written.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "results/sweep/sweep.hpp"
#include "studies/sweep/outcome.hpp"

namespace joulesim {

class Journal {
 public:
  // `output` is the sweep's file, or its folder of parts.
  Journal(const std::string& output, const std::string& identity);

  // The sweeps that have parts there, without their figures, and the latest first.
  static std::vector<Sweep> sweeps_begun(const std::string& output);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Before anything is added.
  void begin(const Sweep& blank) const;
  void add(const Outcome& outcome);
  // What any process has added since the last call.
  std::vector<Outcome> read_news();
  void forget_failures() const;
  // With the parts of the sweeps that this one replaces.
  void remove() const;

 private:
  std::filesystem::path folder_;
  std::ofstream done_, failed_;
  std::map<std::filesystem::path, std::streamoff> read_so_far_;
};

}  // namespace joulesim
