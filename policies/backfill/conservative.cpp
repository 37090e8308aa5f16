// Conservative backfill (Mu'alem and Feitelson 2001).
#include <algorithm>
#include <numeric>
#include <optional>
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
  void on_speed_change(const RunningJob& /*run*/) override { gained_room_ = true; }
  void on_end(const RunningJob& /*run*/) override { gained_room_ = true; }
  void on_host_change(HostRange /*hosts*/) override { gained_room_ = true; }

  std::vector<Reservation> reservations(Pass& /*pass*/) override {
    std::vector<Reservation> list;
    list.reserve(reservations_.size());
    for (const Booking& booking : reservations_) list.push_back({booking.job, booking.start});
    return list;
  }

  void schedule(Pass& pass) override {
    put_off_.reset();
    if (!restore(pass)) {
      plan_.begin(pass);
      book_again();
    }
    move_earlier();
    auto head = pass.next({});
    while (head && try_to_start(*head)) head = pass.next({});
    if (head) promise_to(*head, pass);
    do {
      move_earlier();
      start_due_jobs(pass);
    } while (gained_room_);
    if (head) start_or_reserve_others(pass);
    // A reservation may begin where another once ended, and so at no event.
    for (const Booking& reservation : reservations_) pass.review_by(reservation.start);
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

  // Rebooks all reservations on a plan that lacks them, in order of start, so that each slips as little as it can.
  void book_again() {
    std::vector<Booking*> by_start(reservations_.size());
    std::iota(by_start.begin(), by_start.end(), reservations_.data());
    std::ranges::stable_sort(by_start, {}, &Booking::start);
    for (Booking* reservation : by_start) book_earliest(*reservation);
    forget_released();
  }

  // Compresses the schedule one reservation at a time. The others stay booked, so each can at least keep its time.
  void move_earlier() {
    if (!std::exchange(gained_room_, false)) return;
    for (Booking& reservation : reservations_) {
      if (reservation.job == put_off_) continue;
      plan_.cancel(reservation);
      book_earliest(reservation);
    }
    forget_released();
  }

  void book_earliest(Booking& reservation) {
    auto place = plan_.earliest(reservation.job, state_.now);
    if (place) plan_.book(reservation = std::move(*place));
    reserved_[reservation.job] = place ? 1 : 0;
  }

  void forget_released() {
    std::erase_if(reservations_, [&](const Booking& reservation) { return reserved_[reservation.job] == 0; });
  }

  Booking& reservation_of(JobId job) { return *std::ranges::find(reservations_, job, &Booking::job); }

  // Tries the pass's current job. A due job that a gate refuses loses its reservation, which would keep hosts idle.
  bool try_to_start(JobId job, bool eligible = true) {
    if (reserved_[job] == 0) return plan_.try_to_start(job);
    if (reservation_of(job).start > state_.now) return false;
    plan_.cancel(reservation_of(job));
    reserved_[job] = 0;
    forget_released();
    const bool started = eligible && plan_.try_to_start(job, true);
    if (!started) gained_room_ = true;
    return started;
  }

  // Gates, such as a power cap, can reserve what they ration for only one job, the head of the queue. If they postpone
  // the head, it is booked before all other jobs, since it would otherwise fall behind them.
  void promise_to(JobId head, Pass& pass) {
    auto place = reserved_[head] != 0 ? reservation_of(head) : plan_.earliest(head, state_.now);
    if (!place || plan_.promise(*place) == place->start) return;
    reserved_[head] = 0;
    forget_released();
    plan_.begin(pass);
    place = plan_.earliest_promised(head);
    const bool gets_one = place && reservations_.size() < depth_;
    if (gets_one) plan_.book(*place);
    book_again();
    if (!gets_one) return;
    reservations_.insert(reservations_.begin(), std::move(*place));
    reserved_[head] = 1;
    put_off_ = head;
  }

  void start_due_jobs(Pass& pass) {
    std::vector<JobId> due;
    for (const Booking& reservation : reservations_) {
      if (reservation.start <= state_.now) due.push_back(reservation.job);
    }
    for (const JobId job : due) try_to_start(job, pass.turn_to(job));
  }

  void start_or_reserve_others(Pass& pass) {
    pass.rewind();
    QueueFilter filter = reservations_.size() < depth_ ? QueueFilter{} : plan_.filter();
    while (const auto job = pass.next(filter)) {
      if (reserved_[*job] == 0 && (plan_.try_to_start(*job) || reserve(*job)) && reservations_.size() >= depth_)
        filter = plan_.filter();
      filter.repeats = reserved_[*job] != 0;
    }
  }

  // A job whose hosts are free now is waiting for a gate, and gets no reservation.
  bool reserve(JobId job) {
    auto place = reservations_.size() < depth_ ? plan_.earliest(job, state_.now) : std::nullopt;
    if (!place || place->start == state_.now) return false;
    plan_.book(reservations_.emplace_back(std::move(*place)));
    reserved_[job] = 1;
    return true;
  }

  const State& state_;
  std::size_t depth_;
  Plan plan_;
  std::vector<Booking> reservations_;  // In the order in which they were made.
  IdVector<JobId, std::uint8_t> reserved_;
  bool gained_room_ = false;
  std::optional<JobId> put_off_;  // The job that gates postponed in this pass.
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
