// The fuzz targets on their seeds, and on all that fuzzing has found.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets.hpp"

namespace joulesim::fuzz {
namespace {

namespace fs = std::filesystem;

// Each is named TARGET-WHAT.
std::vector<fs::path> files_for(const Target& target, const char* folder) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(fs::path(JOULESIM_FUZZ_FOLDER) / folder)) {
    if (file.filename().string().starts_with(std::string(target.name) + "-")) files.push_back(file);
  }
  return files;
}

// What went wrong, or whether it was accepted.
std::string outcome(const Target& target, const fs::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  std::string text;
  testing::internal::CaptureStdout();
  try {
    text = accepts(target, content.str()) ? "accepted" : "refused";
  } catch (const std::exception& error) {
    text = error.what();
  }
  testing::internal::GetCapturedStdout();
  return text;
}

TEST(Fuzz, EachTargetHasSeedsAndAcceptsThem) {
  for (const Target& target : targets()) {
    const std::vector<fs::path> seeds = files_for(target, "seeds");
    EXPECT_FALSE(seeds.empty()) << target.name;
    for (const fs::path& seed : seeds) EXPECT_EQ(outcome(target, seed), "accepted") << seed;
  }
}

TEST(Fuzz, NoFindIsAFaultAnyMore) {
  std::ptrdiff_t replayed = 0;
  for (const Target& target : targets()) {
    for (const fs::path& find : files_for(target, "finds")) {
      const std::string text = outcome(target, find);
      EXPECT_TRUE(text == "accepted" || text == "refused") << find << ": " << text;
      ++replayed;
    }
  }
  EXPECT_EQ(replayed, std::distance(fs::directory_iterator(fs::path(JOULESIM_FUZZ_FOLDER) / "finds"), {}));
}

}  // namespace
}  // namespace joulesim::fuzz
