// A backfill policy starts only what was offered, on what is free.
#include "policies/plugin_checks/checked.hpp"

namespace joulesim {
namespace {

class CheckedBackfill final : public Checked<Backfill>, private Pass {
 public:
  using Checked::Checked;

  void schedule(Pass& pass) override {
    borrow(pass, true);
    guard(last_, [&] { policy().schedule(*this); });
  }

  [[nodiscard]] bool keeps_plans() const override {
    return guard({}, [&] { return policy().keeps_plans(); });
  }

  std::vector<Reservation> reservations(Pass& pass) override {
    borrow(pass, false);
    return guard(last_, [&] {
      std::vector<Reservation> list = policy().reservations(*this);
      for (const Reservation& any : list) require_known(state(), any.job);
      return list;
    });
  }

 private:
  void borrow(Pass& pass, bool may_start) {
    pass_ = &pass;
    may_start_ = may_start;
    last_.reset();
    move_to({});
  }

  std::optional<JobId> move_to(std::optional<JobId> job) {
    current_job_ = job.has_value();
    offered_ = false;
    if (job) last_ = job;
    return job;
  }

  template <class Make>
  const Offer* checked_offer(Make make) {
    if (!current_job_)
      throw ContractViolation({}, "asked for an offer without a job at hand", "Call next() or turn_to() first.");
    const Offer* made = make();
    offered_ = made != nullptr;
    if (!offered_) return nullptr;
    for (const AllocationChunk& chunk : made->allocation) {
      for (const HostId host : chunk.hosts) {
        if (state().free_resources.free(host).holds(chunk.held)) continue;
        throw ContractViolation({}, "would overbook host " + state().cluster.host_name(host),
                                "Give a job no more cores, memory and GPUs than are free.");
      }
    }
    return made;
  }

  std::optional<JobId> next(const QueueFilter& filter) override { return move_to(pass_->next(filter)); }
  void rewind() override { pass_->rewind(); }
  bool turn_to(JobId job) override {
    return move_to(pass_->turn_to(job) ? std::optional(job) : std::nullopt).has_value();
  }
  const Offer* offer(const HostFilter& avoid) override {
    return checked_offer([&] { return pass_->offer(avoid); });
  }
  const Offer* offer_within(const HostRoom& room) override {
    return checked_offer([&] { return pass_->offer_within(room); });
  }

  void start() override {
    if (!may_start_) throw ContractViolation({}, "started it from reservations()", "Start jobs only in schedule().");
    if (!offered_) {
      throw ContractViolation({}, "started it without an offer, which would overbook the hosts or break a rule",
                              "Start a job only if offer() gives one.");
    }
    move_to({});
    pass_->start();
  }

  [[nodiscard]] Duration longest_estimate(JobId job) const override {
    require_known(state(), job);
    return pass_->longest_estimate(job);
  }
  void require_sound_timer(Time time) {
    require_later(state(), time);
    try {
      require_starts(time);
    } catch (const ContractViolation&) {
      pass_->rewind();
      move_to(pass_->next({}));  // So that the message names the first job that waits.
      throw;
    }
  }
  void call_again_at(Time time) override {
    require_sound_timer(time);
    pass_->call_again_at(time);
  }
  void review_by(Time time) override {
    require_sound_timer(time);
    pass_->review_by(time);
  }
  Time promise(JobId job, Time earliest) override {
    require_known(state(), job);
    return pass_->promise(job, earliest);
  }
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override { return pass_->keeps_promise(offer); }

  Pass* pass_ = nullptr;
  std::optional<JobId> last_;  // For messages.
  bool may_start_ = false;
  bool current_job_ = false;
  bool offered_ = false;
};

}  // namespace

std::unique_ptr<Listener> checked_backfill(const PolicyInfo& policy, const Setup& setup) {
  return std::make_unique<CheckedBackfill>(policy, setup);
}

}  // namespace joulesim
