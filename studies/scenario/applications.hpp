// The [applications] tables of a scenario: how jobs respond to frequency, and which jobs those are.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/energy/application.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"
#include "results/result.hpp"
#include "workloads/table/columns.hpp"

namespace joulesim {

class ApplicationRules {
 public:
  // `tags` are those that `from_tag` may name.
  ApplicationRules(Setting& tables, TimeZone zone, std::span<const EnergyTag> tags);

  // The first is `default`.
  [[nodiscard]] const Applications& applications() const { return applications_; }
  // False when assign() would change nothing.
  [[nodiscard]] bool affect_jobs() const { return rules_.size() > 1 || !rules_.front().request.empty(); }
  // Gives the job the first application that it matches, and that application's `request`.
  void assign(JobDraft& job) const;
  // Notes the applications that no job has, and the jobs that lack the CPU time that theirs goes by.
  void review(const Workload& workload, Notes& notes) const;
  // Notes what was assumed of the applications that jobs have in the end.
  void note_assumptions(const Result& result, Notes& notes) const;

 private:
  struct Condition {
    std::string_view JobDraft::* field;
    std::vector<std::string> patterns;  // Any of them.
  };

  struct Rule {
    std::vector<Condition> match;  // All of them.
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
