// When each row of a series begins, as electricity markets and spreadsheets write it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/calendar.hpp"
#include "workloads/table/named_csv.hpp"

namespace joulesim {

struct TimedRows {
  struct Options {
    std::optional<std::size_t> column;  // Of the times. By default it is found by its name or its cells.
    std::vector<std::size_t> values;    // A market's row that has none of these yet is left out.
    TimeZone local;                     // For times whose heading names no zone.
    Time origin;                        // From which "+DURATION" counts.
    // These overrule the heading.
    std::optional<TimeZone> zone;
    std::optional<bool> stamps_the_end;
  };

  TimedRows(const NamedCsv& file, const Options& options);

  std::vector<std::size_t> rows;  // Not empty.
  std::vector<Time> starts;       // Of those rows, strictly increasing.
  std::optional<Time> end;        // Of the last row, if the file tells it.
  TimeZone zone;
  bool has_zone_of_heading = false;
  bool stamps_the_end = false;
};

}  // namespace joulesim
