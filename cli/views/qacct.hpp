// The layouts of Son of Grid Engine's qacct.
#pragma once

#include "cli/views/json.hpp"
#include "studies/qacct.hpp"

namespace joulesim::cli {

void print_usage(const UsageQuery& query, const UsageTotals& totals);
Json usage_as_json(const UsageQuery& query, const UsageTotals& totals);

// As for -j. `kwh` may be NaN.
void print_record(const sge::Record& record, double kwh, const TimeZone& zone);
Json record_as_json(const sge::Record& record, double kwh);

}  // namespace joulesim::cli
