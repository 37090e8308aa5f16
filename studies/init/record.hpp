// Makes a Draft agree with the site's own record. The files tell how things are today, and the trace how they were,
// with the exceptions that administrators made. Where they differ the record wins, so that no job that ran is rejected,
// and the jobs fit side by side as they did. Each change is marked as assumed, and warned of.
#pragma once

#include <string>

#include "studies/experiment.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {

// A job table without a start may tell of jobs that never ran.
bool really_ran(const Trace& trace, const Recorded& recorded);

// The times between which a job certainly held its hosts, since clocks differ a little. Empty without a recorded start.
std::pair<Time, Time> certain_span(const Recorded& recorded);

// Replaces a value, or with no value erases it. `finding` is what the record shows.
void overrule(Draft& draft, const Draft::Table& table, std::string_view key, std::optional<Setting> value,
              const std::string& finding);

void fit_hosts_to_record(Draft& draft);   // Before the pools are made.
void fit_queues_to_record(Draft& draft);  // Once the queues are written.
// These take a trial of the scenario so far. The last returns true if another trial could find more to change.
void fit_downtime_to_record(const Result& trial, Draft& draft);
void fit_quotas_to_record(const Result& trial, Draft& draft);
bool make_room_for_misfits(const Result& trial, Draft& draft);
// Warns of the jobs that ran and still could not.
void warn_of_misfits(const Result& trial, Draft& draft);

}  // namespace joulesim
