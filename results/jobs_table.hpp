// The results file's table of jobs.
#pragma once

#include "results/hdf5/table.hpp"
#include "results/result.hpp"

namespace joulesim {

hdf5::Table jobs_table(const Result& result);

// Adds the `cost` and `carbon_kg` columns, which /users also has. `share(row)` returns that row's Bill::Share.
template <class GetShare>
void add_bill_columns(const Bill& bill, hdf5::Table& table, GetShare share) {
  if (bill.has_cost()) table.column("cost", [=](std::size_t row) { return share(row).cost; });
  if (bill.has_carbon()) table.column("carbon_kg", [=](std::size_t row) { return share(row).carbon_kg; });
}

}  // namespace joulesim
