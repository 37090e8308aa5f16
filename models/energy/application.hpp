// How a job really responds to its host: its pace at each frequency, and how hard it works cores, memory and GPUs.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/energy/tag.hpp"
#include "models/job.hpp"

namespace joulesim {

struct Application {
  std::string name = "default";
  double beta = 0.7;               // The share of run time that follows the clock.
  double activity = 1;             // The share of a busy core's dynamic power that it draws.
  bool recorded_activity = false;  // Take activity from the job's CPU time, where it has one.
  // As far as these reach, their ratios replace beta and, if they have energy, the pool's busy watts.
  std::vector<Prediction> measured;
  bool described = false;  // The scenario gives its response to frequency.
  Bandwidth bandwidth;     // To memory, for each core.
  Bandwidth traffic;       // What each of its hosts sends to the others.
  double gpu_load = 1;     // The share of a GPU's time that it wants.

  // What a clock or cap on its GPUs multiplies its run time by.
  [[nodiscard]] double gpu_stretch(const GpuLevel* level) const {
    return level == nullptr ? 1 : 1 + gpu_load * (level->time - 1);
  }

  // Run time at `frequency` on a host of `pool`, over recorded run time.
  [[nodiscard]] double stretch(const Pool& pool, Frequency frequency) const {
    if (measured.empty()) return by_beta(pool.default_frequency, frequency) / pool.speed;
    return measured_seconds(frequency) / measured_seconds(pool.default_frequency) / pool.speed;
  }

  // What a job of this activity would add to the idle power of a host whose every core it kept busy.
  [[nodiscard]] Watts full_load(const Pool& pool, const Level& level, double job_activity) const {
    if (measured.empty()) return (level.busy - pool.idle) * job_activity;
    return measured_load(pool, level, job_activity);
  }

  [[nodiscard]] double activity_of(const Recorded& job, std::int64_t cores) const {
    if (!recorded_activity || job.cpu_time == unknown_duration || job.runtime == Duration{}) return activity;
    return std::min(1.0, to_seconds(job.cpu_time) / (static_cast<double>(cores) * to_seconds(job.runtime)));
  }

 private:
  // beta * f0 / f + 1 - beta, arranged to be exactly 1 at f0.
  [[nodiscard]] double by_beta(Frequency from, Frequency to) const { return 1 + beta * (from / to - 1); }
  [[nodiscard]] double measured_seconds(Frequency frequency) const;
  [[nodiscard]] Watts measured_load(const Pool& pool, const Level& level, double job_activity) const;
};

using Applications = IdVector<ApplicationId, Application>;

}  // namespace joulesim
