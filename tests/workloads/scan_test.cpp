#include "workloads/io/scan.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>
#include <sstream>
#include <string>

#include "tests/random.hpp"
#include "workloads/seen_hashes.hpp"
#include "workloads/swf/row.hpp"

namespace joulesim {
namespace {

std::string random_text(Random& random, std::string_view letters, std::size_t size) {
  std::string text;
  while (text.size() < size) text += letters[random.below(letters.size())];
  return text;
}

TEST(Scan, MarksTheLettersThatALoopFinds) {
  Random random(1);
  for (std::size_t size = 0; size < 200; ++size) {
    const std::string text = random_text(random, std::string_view(":a\xFF\0", 4), size);
    std::uint64_t expected = 0;
    for (std::size_t at = 0; at < std::min<std::size_t>(size, 64); ++at)
      expected |= text[at] != ':' ? std::uint64_t{1} << at : 0;
    ASSERT_EQ(match_mask(text, [](ByteVector c) { return c != ':'; }), expected);
  }
}

TEST(Scan, ReadsDigitsAndNoOtherLetter) {
  const auto last_digits = [](std::string_view text, std::size_t count) {
    return digits_before(text.data() + text.size(), count);
  };
  EXPECT_EQ(last_digits("xx 12345678", 8), 12'345'678);
  EXPECT_EQ(last_digits("99999999", 8), 99'999'999);
  EXPECT_EQ(last_digits("9999 x07", 2), 7);
  for (int letter = 0; letter < 256; ++letter) {
    for (std::size_t at = 0; at < 8; ++at) {
      std::string text = "90909090";
      text[at] = static_cast<char>(letter);
      ASSERT_EQ(last_digits(text, 8) != not_digits, letter >= '0' && letter <= '9');
    }
  }
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string random_line(Random& random) {
  std::string line = random_text(random, " \t", random.below(3));
  for (std::size_t left = random.below(22); left > 0; --left) {
    line += random_text(random, "-", random.below(2)) + random_text(random, "0123456789", 1 + random.below(19));
    if (random.below(10) == 0) line += ".25";
    line += random_text(random, " \t", (left > 1 ? 1 : 0) + random.below(3));
  }
  return line;
}

TEST(SwfRow, HasTheWordsAndNumbersThatTheStandardLibraryReads) {
  Random random(2);
  swf::Row row;
  for (int round = 0; round < 3000; ++round) {
    const std::string line = random_line(random);
    const std::vector<std::string> words = words_of(line);
    row.parse(line);
    ASSERT_EQ(row.columns, std::min<std::size_t>(words.size(), 18)) << line;
    ASSERT_EQ(row.numeric, row.columns) << line;
    ASSERT_EQ(row.has_more, words.size() > 18) << line;
    for (std::size_t at = 0; at < row.columns; ++at) {
      ASSERT_EQ(row.text[at], words[at]) << line;
      ASSERT_EQ(row.number[at], std::strtod(words[at].c_str(), nullptr)) << line;
    }
  }
}

TEST(SeenHashes, AgreesWithTheStandardSet) {
  Random random(3);
  SeenHashes ours;
  std::set<std::uint64_t> theirs;
  for (int step = 0; step < 20'000; ++step) {
    const std::uint64_t hash = random.below(10'000) * 0x9E3779B97F4A7C15;
    ASSERT_EQ(ours.insert(hash), theirs.insert(hash).second);
  }
}

}  // namespace
}  // namespace joulesim
