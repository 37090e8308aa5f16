// Writes down which cores, NUMA nodes and GPUs each job gets.
#pragma once

#include <string>

#include "models/inside_records.hpp"
#include "policies/process.hpp"

namespace joulesim {

// For a cluster that binds jobs.
class BindingLog final : public Process {
 public:
  BindingLog(const State& state, BindingRecords& records)
      : state_(state), records_(records), attempts_(state.jobs.all.size()) {}

  void begin(Control& /*control*/) override {}
  void on_start(const Run& run) override {
    if (!run.staged) on_launch(run);
  }
  void on_launch(const Run& run) override;

 private:
  template <class Numbers>
  Name list(const Numbers& numbers);
  void add_gpus(const Parts& parts, BindingRecord& row);

  const State& state_;
  BindingRecords& records_;
  IdVector<JobId, std::uint16_t> attempts_;
  std::string text_;
};

}  // namespace joulesim
