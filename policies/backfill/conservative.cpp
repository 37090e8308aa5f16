// Conservative backfill (Mu'alem and Feitelson 2001).
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "policies/backfill/plan/plan.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class Conservative final : public Backfill {
 public:
  explicit Conservative(const Setup& setup)
      : state_(setup.state),
        depth_(static_cast<std::size_t>(setup.number_or("depth", INT32_MAX))),
        plan_(setup.state),
        reserved_(setup.state.jobs.all.size()) {}

  [[nodiscard]] bool keeps_plans() const override { return true; }
  void on_pace_change(const Run& /*run*/) override { gained_room_ = true; }
  void on_end(const Run& /*run*/) override { gained_room_ = true; }
  void on_host_change(HostId /*host*/) override { gained_room_ = true; }

  void schedule(Pass& pass) override {
    if (!restore(pass)) plan_afresh(pass);
    do {
      if (std::exchange(gained_room_, false)) move_earlier();
      promise_to_oldest();
    } while (start_due_jobs(pass));
    start_or_reserve_others(pass);
    ask_for_next_pass(pass);
  }

 private:
  // False if a reservation cannot be kept: a job was slowed or outlived its estimate, or a start was missed.
  bool restore(Pass& pass) {
    plan_.begin(pass);
    return std::ranges::all_of(reservations_, [&](const Booking& reservation) {
      const bool kept = plan_.holds(reservation);
      if (kept) plan_.book(reservation);
      return kept;
    });
  }

  // In the order in which they were to start, so that each slips as little as it can.
  void plan_afresh(Pass& pass) {
    plan_.begin(pass);
    std::vector<Booking*> by_start(reservations_.size());
    std::iota(by_start.begin(), by_start.end(), reservations_.data());
    std::ranges::stable_sort(by_start, {}, &Booking::start);
    for (Booking* reservation : by_start) settle(*reservation, plan_.earliest(reservation->job, state_.now));
    forget_released();
  }

  // The others stay booked meanwhile, so each can at least keep its time.
  void move_earlier() {
    for (Booking& reservation : reservations_) {
      plan_.cancel(reservation);
      settle(reservation, plan_.earliest(reservation.job, state_.now));
    }
    forget_released();
  }

  // Gates, such as a power cap, can promise what they share out to only one job.
  void promise_to_oldest() {
    plan_.forget_promise();
    if (reservations_.empty() || plan_.promise(reservations_.front()) == reservations_.front().start) return;
    plan_.cancel(reservations_.front());
    settle(reservations_.front(), plan_.earliest_promised(reservations_.front().job));
    forget_released();
  }

  void settle(Booking& reservation, std::optional<Booking> place) {
    if (place) {
      plan_.book(reservation = std::move(*place));
    } else {
      reserved_[reservation.job] = 0;
    }
  }

  void forget_released() {
    std::erase_if(reservations_, [&](const Booking& reservation) { return reserved_[reservation.job] == 0; });
  }

  // True if any left the plan. One that a gate such as a quota now holds gives up its place.
  bool start_due_jobs(Pass& pass) {
    const std::size_t before = reservations_.size();
    for (const Booking& reservation : reservations_) {
      if (reservation.start > state_.now) continue;
      plan_.cancel(reservation);
      const bool eligible = pass.turn_to(reservation.job);
      if (eligible && !plan_.try_to_start(reservation.job)) {
        plan_.book(reservation);
      } else {
        reserved_[reservation.job] = 0;
      }
      if (!eligible) gained_room_ = true;
    }
    forget_released();
    return reservations_.size() < before;
  }

  void start_or_reserve_others(Pass& pass) {
    Sieve sieve = reservations_.size() < depth_ ? Sieve{} : plan_.sieve();
    while (const auto job = pass.next(sieve)) {
      if (reserved_[*job] == 0 && (plan_.try_to_start(*job) || reserve(*job)) && reservations_.size() >= depth_)
        sieve = plan_.sieve();
      sieve.repeats = reserved_[*job] != 0;
    }
  }

  bool reserve(JobId job) {
    if (reservations_.size() >= depth_) return false;
    auto place = reservations_.empty() ? plan_.earliest_promised(job) : plan_.earliest(job, state_.now);
    if (!place) return false;
    plan_.book(reservations_.emplace_back(std::move(*place)));
    reserved_[job] = 1;
    return true;
  }

  // A reservation may begin where another once ended, and so at no event.
  void ask_for_next_pass(Pass& pass) const {
    const auto overdue = [&](const Booking& reservation) { return reservation.start <= state_.now; };
    // On an empty cluster, a job that a gate refuses would push the others before it for ever.
    if (state_.runs.size() == 0 && std::ranges::any_of(reservations_, overdue)) return;
    for (const Booking& reservation : reservations_) {
      if (!overdue(reservation)) pass.call_again_at(reservation.start);
    }
  }

  const State& state_;
  std::size_t depth_;
  Plan plan_;
  std::vector<Booking> reservations_;  // In the order in which they were made.
  IdVector<JobId, std::uint8_t> reserved_;
  bool gained_room_ = false;
};

const Registration<Conservative> conservative({
    .name = "conservative",
    .help = "A job that cannot start gets a reservation, which is kept and only moves earlier.",
    .parameters = {{.name = "depth",
                    .type = ParameterType::count(1),
                    .help = "The most reservations at a time. Without it, every waiting job has one."}},
});

}  // namespace
}  // namespace joulesim
