#include "results/compare/no_effect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/format.hpp"

namespace joulesim {
namespace {

// The most competition that there ever was among pending jobs.
enum class QueueContention : std::uint8_t { no_waits, one_at_a_time, one_user, several_users };

// A job that starts as it arrives is in the queue for that instant.
QueueContention rivalry_in(const StoredJobs& jobs) {
  struct Latest {
    double start = -HUGE_VAL;
    std::uint32_t user = 0;
    bool waited = false;
  };
  QueueContention most = QueueContention::no_waits;
  Latest latest;  // Of the jobs seen so far, the one that starts last.
  Latest other;   // The job that starts last among those of users other than `latest.user`.
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs.state[job] == "rejected") continue;
    const double start = jobs.started(job) ? jobs.start[job] : HUGE_VAL;
    const Latest own{start, jobs.user.codes[job], start > jobs.submit[job]};
    const auto meets = [&](const Latest& before) {
      return before.start > jobs.submit[job] || (before.start == jobs.submit[job] && own.waited);
    };
    if (meets(latest.user != own.user ? latest : other)) return QueueContention::several_users;
    if (own.waited) most = std::max(most, QueueContention::one_at_a_time);
    if (meets(latest)) most = QueueContention::one_user;
    if (own.start > latest.start) {
      if (own.user != latest.user) other = latest;
      latest = own;
    } else if (own.user != latest.user && own.start > other.start) {
      other = own;
    }
  }
  return most;
}

bool same_frequencies(const StoredJobs& a, const StoredJobs& b) {
  return std::ranges::equal(a.ghz, b.ghz, [](double one, double other) { return difference(one, other) == 0; });
}

bool any_host_slept(const FinishedRun& run) {
  return std::ranges::any_of(run.host_states, [](const StoredHostState& row) { return row.power_state != "on"; });
}

class Evidence {
 public:
  Evidence(const Side& a, const Side& b, const PairComparison& contrast)
      : a_(a.run), b_(b.run), contrast_(contrast), rivalry_(std::max(rivalry_in(a_.jobs), rivalry_in(b_.jobs))) {}

  // Explains why the policy never had a choice to make, whatever the other settings did. Empty if it may have had one.
  [[nodiscard]] std::string never_asked(std::string_view table, std::string_view key) const {
    const bool passes = table == "priority" || key == "backfill.policy";
    if (passes && rivalry_ == QueueContention::no_waits) return "no job ever waited";
    // A policy can also hold back a lone job, or have hosts woken for it.
    if (passes && rivalry_ == QueueContention::one_at_a_time && !contrast_.divergence)
      return "no two jobs ever waited together";
    if (table == "placement" && a_.hosts.cores.size() == 1 && b_.hosts.cores.size() == 1 && key == "placement.policy")
      return "there is only one host";
    if (table == "sleep" && !any_host_slept(a_) && !any_host_slept(b_))
      return "no host was ever idle for long enough to be put to sleep";
    if (table == "frequency" && key.find("gpu") == std::string_view::npos && same_frequencies(a_.jobs, b_.jobs) &&
        !contrast_.divergence) {
      return b_.summary["tag_coverage"] == 0 ? "no job had a usable energy tag, so all ran at the default frequency"
                                             : "both chose the same frequency for every job";
    }
    return "";
  }

  // Explains a setting's lack of effect when the two schedules are identical.
  [[nodiscard]] std::string same_outcome(std::string_view table) const {
    if (table == "priority") {
      return rivalry_ == QueueContention::one_user
                 ? "no two users ever waited together"
                 : "users did wait together, but the jobs that could start were the same in either order";
    }
    if (table == "backfill") return "no waiting job could pass another in one run and not in the other";
    if (table == "placement") return "both chose the same hosts for every job";
    if (table == "power") {
      return fmt::format("the cap held no job back that the other run let go; power peaked at {}",
                         format_power(Watts{b_.summary["power_peak_w"]}));
    }
    if (table == "quotas" || table == "queues") return "no job ever met a limit that the two runs set differently";
    const auto moved = [](const Change& change) { return change.verdict != Finding::same; };
    if (std::ranges::any_of(contrast_.metrics, moved))
      return "every job ran at the same time, place and speed, so it can only have changed what is counted";
    return table == "seed" ? "nothing that is left to chance mattered"
                           : "every job ran at the same time, place and speed";
  }

 private:
  const FinishedRun& a_;
  const FinishedRun& b_;
  const PairComparison& contrast_;
  QueueContention rivalry_;
};

}  // namespace

void explain_ineffective_settings(const Side& a, const Side& b, PairComparison& contrast) {
  if (!contrast.same_workload || contrast.settings.empty()) return;
  const Evidence evidence(a, b, contrast);
  for (SettingChange& setting : contrast.settings) {
    const std::string_view table = std::string_view(setting.key).substr(0, setting.key.find('.'));
    setting.without_effect = evidence.never_asked(table, setting.key);
    if (setting.without_effect.empty() && !contrast.divergence) setting.without_effect = evidence.same_outcome(table);
  }
}

}  // namespace joulesim
