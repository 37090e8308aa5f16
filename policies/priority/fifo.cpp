// First come, first served.
#include "policies/priority/job_line.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Fifo final : public Priority {
 public:
  explicit Fifo(const Setup& setup) : sizes_(sizes_of_requests(setup.state)), line_(setup.state.jobs, sizes_) {}

  void add(JobId job) override { line_.add(job); }
  void rewind() override { line_.rewind(); }
  std::optional<JobId> next(const Sieve& sieve) override { return line_.next(sieve); }
  void take() override { line_.take(); }

 private:
  IdVector<RequestId, Size> sizes_;
  JobLine line_;
};

const Registration<Fifo> fifo({.name = "fifo", .help = "By submit time, then by order in the trace."});

}  // namespace
}  // namespace joulesim
