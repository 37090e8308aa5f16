#include "sim/network/traffic.hpp"

#include <algorithm>
#include <utility>

#include "sim/network/streams.hpp"

namespace joulesim {
namespace {

constexpr double solver_precision = 1e-9;

}  // namespace

void Traffic::on_start(const Run& run) {
  const Bandwidth traffic = speed_.application(run.job).traffic;
  auto work = static_cast<double>(speed_.recorded(run.job).runtime.count());
  if (speed_.limit_stretches(run.job)) {  // It sends no more than it gets to compute.
    work = std::min(work, static_cast<double>(state_.jobs[run.job].limit.count()) * std::max(1.0, run.pace));
  }
  if (traffic == Bandwidth{} || work == 0 || hosts_used(run.allocation) == 1) return;
  Sender sender;
  for (const Stream& stream : streams_of(run.allocation, *state_.cluster.network(), traffic)) {
    sender.flows.push_back({fabric_.open(stream.from, stream.to), stream.need, work});
  }
  if (!sender.flows.empty()) set_bounds(senders_[run.job] = std::move(sender), run);
}

void Traffic::on_pace_change(const Run& run) {
  const auto sender = senders_.find(run.job);
  if (sender != senders_.end() && sender->second.pace != run.pace) set_bounds(sender->second, run);
}

void Traffic::on_end(const Run& run) {
  const auto sender = senders_.extract(run.job);
  if (sender.empty()) return;
  if (run.computed != never) records_[run.job].network += to_seconds(state_.now - run.computed);
  for (const Flow& flow : sender.mapped().flows) fabric_.close(flow.id);
  review_soon();
}

void Traffic::set_bounds(Sender& sender, const Run& run) {
  sender.pace = run.pace;
  for (const Flow& flow : sender.flows) fabric_.set_bound(flow.id, flow.need * run.pace);
  review_soon();
}

// Once for all that happens at this instant.
void Traffic::review_soon() {
  if (!std::exchange(review_due_, true)) control_->wake_at(state_.now, *this);
}

void Traffic::on_timer() {
  if (std::exchange(review_due_, false) || state_.now >= next_end_) {
    count_progress();
    fabric_.solve();
    next_end_ = never;
    for (auto& [job, sender] : senders_) date_flows(job, sender);
  }
  // An earlier timer that is still to ring will set this one.
  if (next_end_ != never && (timer_ <= state_.now || next_end_ < timer_)) control_->wake_at(timer_ = next_end_, *this);
}

void Traffic::count_progress() {
  const auto passed = static_cast<double>((state_.now - std::exchange(since_, state_.now)).count());
  for (auto& [job, sender] : senders_) {
    for (Flow& flow : sender.flows) {
      flow.work_left = std::max(0.0, flow.work_left - passed * flow.pace);
      if (flow.end <= state_.now) fabric_.close(flow.id);
    }
    std::erase_if(sender.flows, [&](const Flow& flow) { return flow.end <= state_.now; });
  }
}

void Traffic::date_flows(JobId job, Sender& sender) {
  const auto pace_of = [&](const Flow& flow) {
    const double pace = sender.pace > 0 ? fabric_.rate(flow.id) / flow.need : 0;
    return pace >= sender.pace * (1 - solver_precision) ? sender.pace : pace;
  };
  sender.behind =
      sender.behind || std::ranges::any_of(sender.flows, [&](const Flow& flow) { return pace_of(flow) < sender.pace; });
  Time end = Time::min();
  for (Flow& flow : sender.flows) {
    const double pace = pace_of(flow);
    const bool same = std::abs(pace - flow.pace) <= pace * solver_precision;
    if (!same) flow.pace = pace;
    if (!sender.behind) continue;
    if (!same || flow.end == never) flow.end = pace > 0 ? state_.now + stretched(flow.work_left, 1 / pace) : never;
    end = std::max(end, flow.end);
    next_end_ = std::min(next_end_, flow.end);
  }
  if (end != never && std::exchange(sender.end, end) != end) control_->set_earliest_end(job, end);
}

}  // namespace joulesim
