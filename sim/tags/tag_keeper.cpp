#include "sim/tags/tag_keeper.hpp"

#include <algorithm>

namespace joulesim {

TagKeeper::TagKeeper(const State& state, const SpeedModel& speed, TagBook& book, TagRecords& records)
    : state_(state), speed_(speed), book_(book), records_(records) {
  records.jobs.resize(state.jobs.all.size());
}

void TagKeeper::on_start(const Run& run) {
  measuring_.grow_to(run.slot) = may_create(run) ? 1 : 0;
  const double core_time = to_seconds(speed_.recorded(run.job).runtime) * state_.jobs.request(run.job).cores;
  core_time_ += core_time;
  if (expect(run)) tagged_core_time_ += core_time;
  if (core_time_ > 0) records_.coverage = tagged_core_time_ / core_time_;
}

// The first to finish supplies the tag.
void TagKeeper::on_end(const Run& run) {
  const Job& job = state_.jobs[run.job];
  const Recorded& recorded = speed_.recorded(run.job);
  if (measuring_[run.slot] == 0 || !run.completed || recorded.exit_status != 0 || book_.exists(job.tag)) return;
  const Slice& slice = run.allocation.front();
  book_.create(job.tag, job.id, slice.level.frequency, speed_.response(run.job, slice, to_seconds(recorded.runtime)));
}

bool TagKeeper::may_create(const Run& run) const {
  const Job& job = state_.jobs[run.job];
  const auto at_default = [&](const Slice& slice) {
    return slice.use.lifted == Frequency{} &&
           slice.level.frequency == state_.cluster.pool(slice.pool).default_frequency;
  };
  return job.may_create_tag && !book_.exists(job.tag) && std::ranges::all_of(run.allocation, at_default);
}

// The tag's ratios, applied to what the job would take at the default frequency.
bool TagKeeper::expect(const Run& run) {
  double stretch = 0;
  Watts power;
  for (const Slice& slice : run.allocation) {
    const Curve* curve = book_.belief(state_.jobs[run.job].tag, slice.pool);
    if (curve == nullptr) return false;
    const Curve::Point* point = curve->at(slice.level.frequency);
    if (point == nullptr) return true;
    const Pool& pool = state_.cluster.pool(slice.pool);
    const Watts at_default = speed_.power(run.job, slice, *pool.level_at(pool.default_frequency)) +
                             idle_power(pool, slice.held.cores, gpus_alone(slice));
    stretch = std::max(stretch, point->time / pool.speed * speed_.application(run.job).gpu_stretch(slice.gpu_level));
    power += at_default * (point->energy / point->time * slice.hosts.size());
  }
  const double seconds = to_seconds(speed_.recorded(run.job).runtime) * stretch;
  records_.jobs[run.job] = {seconds, Joules{power.value * seconds}};
  return true;
}

}  // namespace joulesim
