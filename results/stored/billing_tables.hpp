// The tables of a results file from which any part of its run can be billed again. docs/results.md describes them.
#pragma once

#include <span>
#include <vector>

#include "results/hdf5/reader.hpp"
#include "results/hdf5/writer.hpp"
#include "results/result.hpp"
#include "results/stored/finished_run.hpp"

namespace joulesim {

// /fleet, and where they apply /leases, /meter and /tariff.
void write_billing_tables(const Result& result, hdf5::Writer& out);
// For a file that lacks them, it makes what it can of the summary, the series and /afterwards, which `run` must have.
void read_billing_tables(const hdf5::Reader& file, FinishedRun& run);

// The columns of /afterwards, in the file of a run and in that of a sweep. The table refers to `rows`.
hdf5::Table afterwards_table(const std::vector<RestRecord>& rows);
std::vector<RestRecord> take_afterwards(hdf5::Frame& frame);

}  // namespace joulesim
