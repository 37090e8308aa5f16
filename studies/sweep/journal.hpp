// Records the finished runs of an unfinished sweep, in the folder FILE.parts/IDENTITY. Each process appends to its own
// files, so no locks are needed, and a killed process loses at most the line that it was writing.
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
  // `output` is the sweep's file, or its .parts folder.
  Journal(const std::string& output, const std::string& identity);

  // Returns the sweeps that have a journal for `output`, without their results, the latest first.
  static std::vector<Sweep> sweeps_begun(const std::string& output);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Creates the folder and stores `blank`, the sweep without results. Call it before add().
  void begin(const Sweep& blank) const;
  void add(const Outcome& outcome);
  // Returns the outcomes that any process has added since the last call.
  std::vector<Outcome> read_new_outcomes();
  void forget_failures() const;
  // Removes this journal, and the journals of all other sweeps with the same output file.
  void remove() const;

 private:
  std::filesystem::path folder_;
  std::ofstream done_, failed_;
  std::map<std::filesystem::path, std::streamoff> read_so_far_;
};

}  // namespace joulesim
