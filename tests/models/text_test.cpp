#include <gtest/gtest.h>

#include <set>

#include "text/calendar.hpp"
#include "text/format.hpp"
#include "text/host_list.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

using namespace std::chrono_literals;

TEST(Parse, DurationsComeInEveryDocumentedForm) {
  EXPECT_EQ(parse_duration("90"), 90s);
  EXPECT_EQ(parse_duration("0.25"), 250ms);
  EXPECT_EQ(parse_duration("90s"), 90s);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
  EXPECT_EQ(parse_duration("2d"), 48h);
  EXPECT_EQ(parse_duration("1:30:00"), 90min);
  EXPECT_EQ(parse_duration("1:30"), 90s);
  EXPECT_EQ(parse_duration("2-01:00:00"), 49h);
}

TEST(Parse, WhatIsNoDurationIsRefused) {
  for (const char* text : {"", "-1", "m", "10x", "1:2:3:4", "1::", "nan", "inf", "1e300", "1h30", "-1:00:00"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Parse, SizesArePowersOf1024) {
  EXPECT_EQ(parse_size("192G"), Bytes{206'158'430'208});
  EXPECT_EQ(parse_size("1.5 kib"), Bytes{1536});
  EXPECT_EQ(parse_size("2", mebibyte), Bytes{2'097'152});
  for (const char* text : {"", "G", "-1G", "1X", "1GX", "1e30"}) EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Parse, IntegersKeepAll64Bits) {
  EXPECT_EQ(parse_integer("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(parse_integer("-12.0"), -12);
  for (const char* text : {"9223372036854775808", "1.5", "-", ""}) EXPECT_EQ(parse_integer(text), std::nullopt) << text;
}

// Expected values are from `date -d ... +%s`.
TEST(Calendar, LocalTimesFollowTheZoneUnlessTheyHaveAnOffset) {
  const TimeZone berlin = TimeZone::named("Europe/Berlin").value();
  EXPECT_EQ(berlin.parse("2024-07-01 12:00"), Time{1719828000s});
  EXPECT_EQ(berlin.parse("2024/07/01 8:00"), Time{1719828000s - 4h});
  EXPECT_EQ(berlin.parse("2024-01-01"), Time{1704063600s});
  EXPECT_EQ(berlin.parse("2024-07-01T12:00:00Z"), Time{1719835200s});
  EXPECT_EQ(berlin.parse("2024-07-01T12:00:00.250000000-04:00"), Time{1719849600s + 250ms});
  for (const std::string offset : {"+01:00", "+0100", "+01", "+1", "+1:00"})
    EXPECT_EQ(berlin.parse("2024-07-01T12:00" + offset), Time{1719835200s - 1h}) << offset;
  EXPECT_EQ(berlin.parse("2024-07-01-0330"), Time{1719835200s - 12h + 210min});
  for (const std::string end : {"0-:00", "00-", "00+100", "00+1:0", "00+01:00:00", "00+-1", "00+:00"})
    EXPECT_EQ(berlin.parse("2024-07-01T12:" + end), std::nullopt) << end;
  EXPECT_EQ(berlin.parse("2024-10-27T02:30"), Time{1729989000s});  // The first of two.
  EXPECT_EQ(berlin.iso(Time{1719828000s}), "2024-07-01T12:00:00+02:00");
}

TEST(Calendar, ImpossibleDatesAndZonesAreRefused) {
  for (const char* text :
       {"2024-02-30", "2024-13-01", "2024-01-01T25:00", "2024-01-01x", "2024-01-01T10:00:x", "soon"}) {
    EXPECT_EQ(TimeZone().parse(text), std::nullopt) << text;
  }
  EXPECT_FALSE(TimeZone::named("Mars/Olympus"));
  EXPECT_FALSE(TimeZone::named("localtime"));
}

TEST(Strings, BytesThatAreNoUtf8AreReadAsWindows1252) {
  EXPECT_EQ(to_utf8("J\xF6rg"), "Jörg");
  EXPECT_EQ(to_utf8("Jörg 日本 😀"), "Jörg 日本 😀");
  EXPECT_EQ(to_utf8("\xED\xA0\x80"), "\u00ED\u00A0€");  // A surrogate.
  EXPECT_EQ(to_utf8("5 \x80, \x93Jörg\x94 \xC3"), "5 €, “Jörg” Ã");
  EXPECT_EQ(to_utf8(std::string_view("a\0b", 3)), "a\uFFFDb");
}

TEST(Strings, NamesThatDifferInOneByteStayDifferent) {
  std::set<std::string> texts;
  for (int byte = 0; byte < 256; ++byte) texts.insert(to_utf8(std::string{'a', static_cast<char>(byte), 'z'}));
  EXPECT_EQ(texts.size(), 256);
}

TEST(Strings, QuotedTextCannotSteerATerminal) { EXPECT_EQ(quote("a\x1b[2J\n"), "'a\\x1b[2J\\x0a'"); }

TEST(HostList, RangesKeepTheirWidth) {
  const std::vector<std::string> expected{"n09", "n10", "n7", "r1a1", "r1a2", "r2a1", "r2a2", "big"};
  EXPECT_EQ(expand_host_list("n[09-10,7],r[1-2]a[1-2] big", 100), expected);
  for (const char* text : {"", "n[", "n]", "n[2-1]", "n[a]", "n[]", "n[1-101]"}) {
    EXPECT_EQ(expand_host_list(text, 100), std::nullopt) << text;
  }
}

TEST(Format, FiguresReadAsPeopleWriteThem) {
  EXPECT_EQ(format_count(1234567), "1,234,567");
  EXPECT_EQ(format_count(-123), "-123");
  EXPECT_EQ(format_energy(Joules{5.4e6}), "1.5 kWh");
  EXPECT_EQ(format_duration(150min), "2.5 h");
}

}  // namespace
}  // namespace joulesim
