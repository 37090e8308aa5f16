// What really happened. studies/experiment.cpp takes all other obstacles out of its way.
#include <algorithm>

#include "policies/priority/job_line.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class AsRecorded final : public Priority {
 public:
  explicit AsRecorded(const Setup& setup)
      : state_(setup.state), record_(*setup.foresight), sizes_(sizes_of_requests(state_)), line_(state_, sizes_) {}

  Verdict judge(JobId job) override {
    const Time start = start_of(job);
    return start > state_.now ? Verdict::wait(Cause::hold, "its recorded start has not come", start) : Verdict::go();
  }

  void add(JobId job) override { line_.add(job, to_seconds(start_of(job))); }
  void rewind() override { line_.rewind(); }
  std::optional<JobId> next(const Sieve& sieve) override { return line_.next(sieve); }
  void take(JobId job) override { line_.take(job, to_seconds(start_of(job))); }

 private:
  [[nodiscard]] Time start_of(JobId job) const {
    return record_.recorded_start(job) != never ? record_.recorded_start(job) : state_.jobs[job].submit;
  }

  const State& state_;
  const Foresight& record_;
  IdVector<RequestId, Size> sizes_;
  JobLine line_;
};

const Registration<AsRecorded> recorded(
    {.name = "recorded",
     .help = "Each job at its recorded start, on any free cores, or else as soon as it fits.",
     .needs_foresight = true});

}  // namespace
}  // namespace joulesim
