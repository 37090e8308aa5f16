// Grid Engine's resource reservation, which plans afresh in every cycle.
#include <algorithm>
#include <utility>

#include "policies/backfill/plan/plan.hpp"
#include "policies/registry.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

constexpr Duration stock_schedule_interval = std::chrono::seconds{15};

Duration as_length(const Setting& value) {
  return to_lower(value.as_text()) == "infinity" ? endless : value.as_duration();
}

class GridEngineBackfill final : public Backfill {
 public:
  explicit GridEngineBackfill(const Setup& setup)
      : state_(setup.state),
        most_reservations_(setup["max_reservation"].as_count(0, INT32_MAX)),
        default_duration_(as_length(setup["default_duration"])),
        offset_(setup["duration_offset"].as_duration()),
        exact_(setup["estimates"].as_text() == "exact"),
        plan_(setup.state, {[this](JobId job, Duration estimate) { return length_of(job, estimate); },
                            [this](const RunningJob& run) { return end_of(run); }}) {
    const bool asked_for = std::ranges::any_of(state_.jobs.requests, &Request::reserve);
    if (most_reservations_ > 0 && !asked_for) {
      setup.notes.warn(
          "No job asks for a reservation, and accounting does not record -R y. Give it with request = { reserve = true "
          "} in an application.");
    }
    if (most_reservations_ == 0 && asked_for)
      setup.notes.warn("Jobs ask for reservations, but backfill.max_reservation is 0.");
    if (!asked_for) most_reservations_ = 0;
  }

  void schedule(Pass& pass) override { go_through(pass, true); }

  // A pass ends once no job fits the free cores, so reservations for the jobs after that point are made on demand here.
  std::vector<Reservation> reservations(Pass& pass) override {
    if (most_reservations_ == 0) return {};
    pass.rewind();
    if (pass.next({.room = Size{state_.free_resources.free_cores()}})) return made_;
    pass.rewind();
    go_through(pass, false);
    return made_;
  }

 private:
  void go_through(Pass& pass, bool may_start) {
    made_.clear();
    bool planned = false;
    bool just_reserved = false;
    const auto filter = [&] {
      const Size room{may_reserve() ? Size::any : state_.free_resources.free_cores()};
      return QueueFilter{.room = room, .repeats = just_reserved};
    };
    while (const auto job = pass.next(filter())) {
      just_reserved = false;
      if (may_start && (planned ? plan_.try_to_start(*job) : start_unplanned(pass))) continue;
      if (!may_reserve() || !state_.jobs.request(*job).reserve) continue;
      if (!std::exchange(planned, true)) plan_.begin(pass);
      const auto place = made_.empty() ? plan_.earliest_promised(*job) : plan_.earliest(*job, state_.now);
      if (!place) continue;
      plan_.book(*place);
      made_.push_back({*job, place->start});
      just_reserved = true;
    }
  }

  [[nodiscard]] bool may_reserve() const { return std::ssize(made_) < most_reservations_; }

  static bool start_unplanned(Pass& pass) {
    const bool fits = pass.offer({}) != nullptr;
    if (fits) pass.start();
    return fits;
  }

  [[nodiscard]] bool has_own_length(JobId job) const {
    const Job& own = state_.jobs[job];
    return own.limit_source != LimitSource::assumed || state_.estimate(job) != own.limit || exact_;
  }

  [[nodiscard]] Duration length_of(JobId job, Duration estimate) const {
    if (has_own_length(job)) return estimate + offset_;
    return default_duration_ == endless ? endless : default_duration_ + offset_;
  }

  [[nodiscard]] Time end_of(const RunningJob& run) const {
    if (run.expected_end == never) return never;
    const Time end = end_after(run.start, length_of(run.job, run.expected_end - run.start));
    return end > state_.now ? end : state_.now + (state_.cycle != Duration{} ? state_.cycle : stock_schedule_interval);
  }

  const State& state_;
  std::int32_t most_reservations_;
  Duration default_duration_;
  Duration offset_;
  bool exact_;
  Plan plan_;
  std::vector<Reservation> made_;  // The reservations of the last pass.
};

const Registration<GridEngineBackfill> sge({
    .name = "sge",
    .help = "Grid Engine: whatever fits starts, around the reservations of jobs with `reserve` (-R y).",
    .parameters = {{.name = "max_reservation",
                    .type = ParameterType::count(0),
                    .fallback = std::int64_t{0},
                    .help = "The most reservations in a pass."},
                   {.name = "default_duration",
                    .type = {"duration or INFINITY", [](const Setting& value) { as_length(value); }},
                    .fallback = std::string("INFINITY"),
                    .help = "How long a job without a limit is taken to run."},
                   {.name = "duration_offset",
                    .type = ParameterType::duration(),
                    .fallback = std::int64_t{60},
                    .help = "Added to the duration of every job."}},
});

}  // namespace
}  // namespace joulesim
