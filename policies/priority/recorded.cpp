// Starts each job at its recorded start time. studies/experiment.cpp disables everything else that could delay a job.

#include "policies/priority/sorted_queue.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class AsRecorded final : public Priority {
 public:
  explicit AsRecorded(const Setup& setup)
      : state_(setup.state), record_(*setup.oracle), sizes_(sizes_of_requests(state_)), queue_(state_, sizes_) {}

  Verdict judge(JobId job) override {
    const Time start = start_of(job);
    return start > state_.now ? Verdict::wait(Cause::hold, "its recorded start has not come", start) : Verdict::go();
  }

  void add(JobId job) override { queue_.add(job, to_seconds(start_of(job))); }
  void rewind() override { queue_.rewind(); }
  std::optional<JobId> next(const QueueFilter& filter) override { return queue_.next(filter); }
  void take(JobId job) override { queue_.take(job, to_seconds(start_of(job))); }

 private:
  [[nodiscard]] Time start_of(JobId job) const {
    return record_.recorded_start(job) != never ? record_.recorded_start(job) : state_.jobs[job].submit;
  }

  const State& state_;
  const Oracle& record_;
  IdVector<RequestId, Size> sizes_;
  SortedQueue queue_;
};

const Registration<AsRecorded> recorded(
    {.name = "recorded",
     .help = "Each job at its recorded start, on any free cores, or else as soon as it fits.",
     .needs_oracle = true});

}  // namespace
}  // namespace joulesim
