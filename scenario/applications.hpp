// The [applications] tables of a scenario: each application's response to frequency, and the jobs that it matches.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/energy/application.hpp"
#include "models/notes.hpp"
#include "results/result.hpp"
#include "text/setting.hpp"
#include "workloads/table/columns.hpp"

namespace joulesim {

class ApplicationRules {
 public:
  // `tags` are those that `from_tag` may name.
  ApplicationRules(Setting& tables, TimeZone zone, std::span<const EnergyTag> tags);

  // The first application is always `default`.
  [[nodiscard]] const Applications& applications() const { return applications_; }
  // False when assign() would change nothing.
  [[nodiscard]] bool affect_jobs() const { return rules_.size() > 1 || !rules_.front().request.empty(); }
  // Gives the job the first application that it matches, and that application's `request`.
  void assign(JobDraft& job) const;
  // Warns of applications that match no job, and notes the jobs that lack the CPU time for `activity = "recorded"`.
  void review(const Workload& workload, Notes& notes) const;
  // Notes the defaults that were assumed for the applications in use in the finished run.
  void note_assumptions(const Result& result, Notes& notes) const;

 private:
  struct Condition {
    std::string_view JobDraft::* field;
    std::vector<std::string> patterns;  // Globs, of which at least one must match.
  };

  struct Rule {
    std::vector<Condition> match;  // Every condition must hold.
    std::vector<std::pair<const JobColumn*, std::string>> request;
  };

  void add(const Setting& table, Application application, std::span<const EnergyTag> tags);
  static std::vector<Condition> read_match(const Setting& table);

  TimeZone zone_;
  bool activity_given_ = false;
  Applications applications_;
  IdVector<ApplicationId, Rule> rules_;
};

}  // namespace joulesim
