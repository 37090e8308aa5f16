// The SchedulerParameters of slurm.conf that are simulated.
#pragma once

#include <cstdint>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim::slurm {

// A count of 0 is no limit.
struct SchedulerParameters {
  explicit SchedulerParameters(const Setup& setup);
  static std::vector<Parameter> declared();

  bool backfills;
  bool runs_at_each_end;  // Otherwise the end of a job asks for a pass as a submit does.
  std::int32_t default_queue_depth;
  std::int32_t partition_job_depth;
  Duration sched_interval;
  Duration batch_sched_delay;
  Duration bf_interval;
  Duration bf_window;
  Duration bf_window_linear;
  Duration bf_resolution;
  Duration bf_min_age_reserve;
  std::int32_t bf_max_job_test;
  std::int32_t bf_node_space_size;
  std::int32_t bf_max_job_user;
  std::int32_t bf_max_job_part;
  std::int32_t bf_max_job_user_part;
  std::int32_t bf_max_job_assoc;
  std::int32_t bf_max_job_start;
  std::int32_t bf_max_job_array_resv;
  std::int32_t bf_job_part_count_reserve;
  bool bf_one_resv_per_job;
  bool bf_licenses;
};

}  // namespace joulesim::slurm
