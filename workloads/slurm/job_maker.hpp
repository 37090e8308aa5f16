// Turns Slurm's accounting records into jobs, for the readers of sacct's text and of its JSON.
#pragma once

#include <optional>
#include <string>

#include "workloads/collector.hpp"
#include "workloads/slurm/record.hpp"

namespace joulesim::slurm {

class JobMaker {
 public:
  // `order` is that of the file's dates, if a spreadsheet has rewritten them.
  JobMaker(Collector& out, DateOrder order) : out_(out), zone_(out.options().zone.or_order(order)) {}

  // Adds the record to the Collector, skips it, or throws Damage.
  void add(const Record& record);

 private:
  [[nodiscard]] bool is_step() const;
  [[nodiscard]] std::string digits(std::string_view cell) const;
  JobDraft identity(std::string_view id);
  [[nodiscard]] std::optional<Time> time_in(Column column, std::string_view name) const;
  [[nodiscard]] std::optional<Duration> elapsed() const;
  std::string_view add_times(JobDraft& job);
  [[nodiscard]] std::string_view tres() const { return row_->either(Column::tres, Column::requested_tres); }
  [[nodiscard]] std::int32_t count_of(Column column, std::string_view in_tres, std::string_view otherwise) const;
  void add_request(JobDraft& job);
  void add_memory(JobDraft& job) const;
  void add_resources(JobDraft& job);
  void add_usage(JobDraft& job) const;
  void add_options(JobDraft& job);

  Collector& out_;
  TimeZone zone_;
  const Record* row_ = nullptr;
  std::string last_id_;  // Of the last record that was no step.
  bool jobs_have_owners_ = false;
  bool has_day_numbers_ = false;
  bool eligible_noted_ = false;
  // The texts that the job at hand points to.
  std::string condition_, constraint_, resources_, queues_;
};

}  // namespace joulesim::slurm
