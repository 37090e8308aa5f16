#include "sim/arrivals/feedback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/text/format.hpp"

namespace joulesim {

Feedback::Feedback(const State& state, Workload& workload, const Rules& rules, double& delay_seconds, Notes& notes)
    : state_(state), workload_(workload), longest_thought_(rules.longest_thought), delay_seconds_(delay_seconds) {
  link_jobs(rules.runtime_scale, notes);
  for (const Place place : links_.ids()) date(place);
  notes.assume(
      fmt::format("Feedback: a submit that came within {} of its user's last job or submit keeps that pause "
                  "(workload.max_think). So a slow cluster also shows in submit_delay_mean_s.",
                  format_duration(longest_thought_)));
}

void Feedback::link_jobs(double runtime_scale, Notes& notes) {
  struct User {
    Place last = none;
    std::multimap<Time, Place> ends;
  };
  std::map<Name, User> users;
  const JobList& jobs = workload_.jobs;
  std::int64_t without_start = 0;
  for (const JobId job : jobs.all.ids()) {
    const Place place = links_.add({job});
    places_.add(place);
    Link& link = links_[place];
    User& user = users[jobs.owner(job).user];
    const Time submit = jobs[job].submit;
    link.before = std::exchange(user.last, place);
    if (link.before != none) {
      links_[link.before].after = place;
      link.pause = submit - jobs[links_[link.before].job].submit;
    }
    for (; !user.ends.empty() && user.ends.begin()->first <= submit; user.ends.erase(user.ends.begin())) {
      link.awaited = user.ends.begin()->second;
      link.pause = submit - user.ends.begin()->first;
    }
    if (link.awaited != none) links_[link.awaited].awaiter = place;
    const Recorded& recorded = workload_.recorded[job];
    without_start += recorded.start == never ? 1 : 0;
    const Duration runtime = from_seconds(to_seconds(recorded.runtime) / runtime_scale);
    // What came in one instant did not wait for each other.
    user.ends.emplace(std::max(recorded.start_or(submit) + runtime, submit + Duration{1}), place);
  }
  if (without_start > 0)
    notes.assume(
        fmt::format("Feedback: in the record, no wait for {} without a start.", format_count(without_start, "job")));
}

void Feedback::date(Place place) {
  const Link& link = links_[place];
  const Time recorded = workload_.jobs[link.job].submit;
  if (link.before == none) return due_.emplace(recorded, place);
  if (!links_[link.before].submitted) return;
  const Time cue = link.awaited != none ? links_[link.awaited].over : workload_.jobs[links_[link.before].job].submit;
  if (cue == never) return;
  due_.emplace(std::max(state_.now, link.pause <= longest_thought_ ? cue + link.pause : recorded), place);
}

void Feedback::settle(JobId next) {
  const Place place = due_.top().second;
  due_.pop();
  Link& link = links_[place];
  const JobId other = link.job;
  std::swap(workload_.jobs.all[next], workload_.jobs.all[other]);
  std::swap(workload_.recorded[next], workload_.recorded[other]);
  std::swap(places_[next], places_[other]);
  links_[places_[other]].job = other;
  link.job = next;
  link.submitted = true;

  const Duration delay = state_.now - std::exchange(workload_.jobs.all[next].submit, state_.now);
  delay_seconds_ += to_seconds(delay);
  if (Time& start = workload_.recorded[next].start; start != never) start += delay;  // The recorded wait stays.
  if (link.after != none) date(link.after);
}

void Feedback::on_over(JobId job) {
  Link& link = links_[places_[job]];
  if (link.over != never) return;
  link.over = state_.now;
  if (link.awaiter != none) date(link.awaiter);
}

void Feedback::stop_waiting() {
  for (const Link& link : links_) {
    if (link.submitted) on_over(link.job);
  }
}

}  // namespace joulesim
