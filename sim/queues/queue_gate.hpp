// Lets a job go if a queue admits it and no quota stands in its way there, and chooses that queue.
#pragma once

#include "sim/gates/gate.hpp"
#include "sim/queues/quota_book.hpp"

namespace joulesim {

class QueueGate final : public Gate {
 public:
  QueueGate(const State& state, const QueueRules& rules);

  void on_start(const Run& run) override;
  void on_end(const Run& run) override;

  Verdict judge_job(JobId job) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::quota, "the queues of the free hosts are at a quota");
  }
  void assign_queue(Offer& offer) override;
  Verdict judge_offer(const Offer& offer) override;

 private:
  [[nodiscard]] const Route& route(JobId job) const { return rules_.routes[state_.jobs.request(job).route]; }
  [[nodiscard]] Name or_own(Name queue, JobId job) const {
    return queue != Name{} ? queue : state_.jobs.owner(job).queue;
  }
  [[nodiscard]] Load load_on(JobId job, std::int64_t hosts) const;
  [[nodiscard]] Load load_of(JobId job, const Allocation& allocation) const;
  // For the job on as few hosts as could hold it.
  Verdict judge_in(Name queue, JobId job);

  const State& state_;
  const QueueRules& rules_;
  QuotaBook quotas_;
  IdVector<RequestId, std::int32_t> fewest_hosts_;
};

}  // namespace joulesim
