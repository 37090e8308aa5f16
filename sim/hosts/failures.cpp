#include "sim/hosts/failures.hpp"

#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "sim/hosts/eviction.hpp"

namespace joulesim {

void Failures::begin(Control& control) {
  control_ = &control;
  for (const HostId host : plan_.hosts) date_failure(state_.now, host, 0);
  if (!turns_.empty()) control.wake_at(turns_.begin()->first, *this);
}

void Failures::date_failure(Time from, HostId host, std::uint64_t nth) {
  turns_.emplace(from + chance_.wait(plan_.mean_time_between, host, nth), Turn{host, nth});
}

void Failures::on_timer() {
  while (turns_.begin()->first <= state_.now) {
    const auto [host, nth, repairs] = turns_.extract(turns_.begin()).mapped();
    if (repairs) {
      control_->set_closed({host, host + 1}, Closure::down, false);
      continue;
    }
    if (std::ssize(site_.failures) == most_failures)
      throw InputError("", "hosts fail over " + format_count(most_failures, "time"), "Give a longer failures.mtbf.");
    if (state_.hosts[host].is_on()) {
      evict(state_, *control_, host, plan_.jobs, "lost its host");
      control_->set_closed({host, host + 1}, Closure::down, true);
      site_.failures.push_back(state_.now);
      turns_.emplace(state_.now + plan_.repair, Turn{host, nth, true});
    }
    date_failure(state_.now + plan_.repair, host, nth + 1);
  }
  control_->wake_at(turns_.begin()->first, *this);
}

}  // namespace joulesim
