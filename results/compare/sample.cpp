#include "results/compare/sample.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <bit>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/window.hpp"
#include "results/summary.hpp"

namespace joulesim {
namespace {

template <class... Numbers>
std::uint64_t hash_of(std::uint64_t before, Numbers... numbers) {
  const std::array words{std::bit_cast<std::uint64_t>(numbers)...};
  return XXH3_64bits_withSeed(words.data(), sizeof words, before);
}

std::uint64_t hash_of_text(const std::string& text) { return XXH3_64bits(text.data(), text.size()); }

// A file that lacks recorded run times has only the simulated ones.
double work_seconds(const StoredJobs& jobs, std::size_t job) {
  return jobs.recorded_runtime.empty() ? jobs.end[job] - jobs.start[job] : jobs.recorded_runtime[job];
}

std::uint64_t hash_of_run(const StoredJobs& jobs, std::size_t job) {
  std::uint64_t hash = hash_of(hash_of_text(jobs.state[job]), jobs.id[job], jobs.task[job]);
  if (!jobs.started(job)) return hash;
  hash = hash_of(hash, jobs.start[job], jobs.end[job], std::round(jobs.ghz[job] * 1e6));
  for (const auto& [hosts, cores] : jobs.pieces_of(job))
    hash = hash_of(hash, std::int64_t{hosts.first.value}, std::int64_t{hosts.last.value}, std::int64_t{cores});
  return hash;
}

class Tally {
 public:
  // Jobs outside the window count only in how they ended, so that no trim hides a loss.
  void add(const StoredJobs& jobs, std::size_t job, std::uint64_t hash, bool in_window) {
    schedule_ = hash_of(schedule_, hash);
    ++jobs_;
    ++states_[jobs.state[job]];
    if (!in_window) return;
    energy_ += jobs.energy[job];
    if (!jobs.cost.empty()) cost_ += jobs.cost[job];
    if (!jobs.carbon.empty()) carbon_ += jobs.carbon[job];
    if (!jobs.started(job)) return;
    const auto cores = static_cast<double>(jobs.cores[job]);
    if (jobs.state[job] == "done") work_ += cores * work_seconds(jobs, job);
    if (!jobs.carried.empty() && jobs.carried[job] != 0) return;
    waits_.push_back(jobs.start[job] - jobs.submit[job]);
    responses_.add(cores, jobs.end[job] - jobs.start[job], jobs.end[job] - jobs.submit[job]);
  }

  Sample::Part finish(const StoredJobs& jobs) {
    Figures figures;
    figures.set("jobs", jobs_);
    for (const char* state : {"done", "killed", "rejected", "unfinished"})
      figures.set(std::string("jobs_") + state, states_[state]);
    figures.set("work_core_seconds", work_);
    add_waits(figures);
    figures.set("bounded_slowdown_mean", responses_.bounded_slowdown());
    figures.set("response_mean_s", responses_.mean());
    figures.set("response_area_weighted_s", responses_.area_weighted());
    figures.set("energy_j", energy_);
    figures.set("energy_jobs_j", energy_);
    if (!jobs.cost.empty()) figures.set("cost", cost_);
    if (!jobs.carbon.empty()) figures.set("carbon_kg", carbon_);
    return {std::move(figures), schedule_};
  }

 private:
  void add_waits(Figures& figures) {
    std::ranges::sort(waits_);
    double sum = 0;
    for (const double wait : waits_) sum += wait;
    const bool any = !waits_.empty();
    figures.set("wait_mean_s", any ? sum / static_cast<double>(waits_.size()) : no_figure);
    figures.set("wait_p95_s", any ? waits_[place_of_p95(waits_.size())] : no_figure);
    figures.set("wait_max_s", any ? waits_.back() : no_figure);
  }

  std::uint64_t schedule_ = 0;
  double jobs_ = 0;
  std::map<std::string, double> states_;
  std::vector<double> waits_;
  Responses responses_;
  double work_ = 0;
  double energy_ = 0;
  double cost_ = 0;
  double carbon_ = 0;
};

std::map<Group, Sample::Part> tally_groups(const StoredJobs& jobs, Window window) {
  Tally all;
  std::vector<Tally> users(jobs.user.distinct.size());
  std::vector<Tally> queues(jobs.queue.distinct.size());
  std::map<std::uint64_t, Tally> sizes;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const std::uint64_t hash = hash_of_run(jobs, job);
    Tally& size = sizes[std::bit_ceil(static_cast<std::uint64_t>(jobs.cores[job]))];
    for (Tally* tally : {&all, &users[jobs.user.codes[job]], &queues[jobs.queue.codes[job]], &size})
      tally->add(jobs, job, hash, jobs.submit[job] >= window.from && jobs.submit[job] <= window.to);
  }
  std::map<Group, Sample::Part> parts{{Group{}, all.finish(jobs)}};
  for (std::size_t at = 0; at < users.size(); ++at)
    parts[{Group::Kind::user, jobs.user.distinct[at]}] = users[at].finish(jobs);
  for (std::size_t at = 0; at < queues.size(); ++at)
    parts[{Group::Kind::queue, jobs.queue.distinct[at]}] = queues[at].finish(jobs);
  for (auto& [cores, tally] : sizes) parts[size_group(static_cast<std::int64_t>(cores))] = tally.finish(jobs);
  for (auto& [group, part] : parts) derive_from_energy(part.figures);
  return parts;
}

std::uint64_t hash_of_workload(const StoredJobs& jobs) {
  std::uint64_t hash = 0;
  for (std::size_t job = 0; job < jobs.size(); ++job)
    hash = hash_of(hash, jobs.id[job], jobs.task[job], jobs.submit[job], jobs.cores[job], hash_of_text(jobs.user[job]));
  return hash;
}

std::uint64_t hash_of_runtimes(const hdf5::Reals& runtimes) {
  return runtimes.empty() ? 0 : XXH3_64bits(runtimes.data(), runtimes.size() * sizeof(double));
}

}  // namespace

std::string Group::label() const {
  if (kind == Kind::all) return "all jobs";
  if (kind != Kind::size) return (kind == Kind::user ? "user " : "queue ") + (name.empty() ? "''" : printable(name));
  const std::int64_t most = std::stoll(name);
  return most <= 2 ? format_count(most, "core") : fmt::format("{}-{} cores", most / 2 + 1, most);
}

Group size_group(std::int64_t cores) {
  return {Group::Kind::size, fmt::format("{:012}", std::bit_ceil(static_cast<std::uint64_t>(cores)))};
}

double Sample::figure(const Group& group, std::string_view metric) const {
  const auto part = parts.find(group);
  return part != parts.end() ? part->second.figures[metric] : no_figure;
}

Figures Sample::over_window(double seconds) const { return drawn_out(all(), afterwards, seconds); }

Sample take_sample(const FinishedRun& run, const Trim& trim) {
  const Window window = window_of(run, trim);
  Sample sample{tally_groups(run.jobs, window), hash_of_workload(run.jobs),
                hash_of_runtimes(run.jobs.recorded_runtime)};
  Figures& all = sample.parts[{}].figures;
  const Figures of_jobs = std::exchange(all, run.summary);
  all.erase("audit_energy_j");
  if (!all.has("response_mean_s")) {
    for (const char* name : {"work_core_seconds", "response_mean_s", "response_area_weighted_s"})
      all.set(name, of_jobs[name]);
    derive_from_energy(all);
  }
  if (trim.any()) {
    trim_figures(run, window, of_jobs, all);
  } else {
    sample.afterwards = run.afterwards;
  }
  return sample;
}

}  // namespace joulesim
