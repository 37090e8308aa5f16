// The orders in which a job's place is settled when it is submitted.
#include "policies/priority/sorted_queue.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

// The lowest rank goes first.
template <double (*rank)(const State&, JobId)>
class FixedOrder final : public Priority {
 public:
  explicit FixedOrder(const Setup& setup)
      : state_(setup.state), sizes_(sizes_of_requests(setup.state)), queue_(setup.state, sizes_) {}

  void add(JobId job) override { queue_.add(job, rank(state_, job)); }
  void rewind() override { queue_.rewind(); }
  std::optional<JobId> next(const QueueFilter& filter) override { return queue_.next(filter); }
  void take(JobId job) override { queue_.take(job, rank(state_, job)); }

 private:
  const State& state_;
  IdVector<RequestId, Size> sizes_;
  SortedQueue queue_;
};

double equal(const State& /*state*/, JobId /*job*/) { return 0; }
double length(const State& state, JobId job) { return to_seconds(state.estimate(job)); }
double minus_cores(const State& state, JobId job) { return -state.jobs.request(job).cores; }
double area(const State& state, JobId job) { return length(state, job) * state.jobs.request(job).cores; }

const Registration<FixedOrder<equal>> fifo({.name = "fifo", .help = "By submit time, then by order in the trace."});
const Registration<FixedOrder<length>> shortest({.name = "shortest", .help = "The shortest estimate first."});
const Registration<FixedOrder<minus_cores>> widest({.name = "widest", .help = "The most cores first."});
const Registration<FixedOrder<area>> smallest_area({.name = "smallest_area",
                                                    .help = "The least cores x estimate first."});

}  // namespace
}  // namespace joulesim
