// Turns Grid Engine accounting records into jobs, for the readers of `accounting`, JSON lines and `qacct -j`.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "workloads/collector.hpp"
#include "workloads/sge/category.hpp"
#include "workloads/sge/record.hpp"

namespace joulesim::sge {

// Fields that only some of those formats have.
struct Extras {
  std::string_view command;  // The qsub line.
  Joules energy;
  bool is_from_reporting = false;
};

class JobMaker {
 public:
  explicit JobMaker(Collector& out) : out_(out), source_(out.source()) {}

  // Adds the record to the Collector, skips it, or throws Damage. `bytes` is its raw text, for finding duplicates.
  void add(const Record& record, std::string_view bytes, const Extras& extras = {});

 private:
  // What the intermediate records of a running job add up to.
  struct EarlierPieces {
    Time start = never;
    double cpu_seconds = 0;
  };

  // Returns false for an intermediate record, which is only remembered.
  bool join_pieces(const Record& record, JobDraft& job);
  void add_gpus(std::int32_t gpus, Request& request);
  void add_request(const Record& record, JobDraft& job);
  void add_options(std::string_view command, JobDraft& job);
  const Category& category_of(std::string_view text);
  PeShape shape_of(std::string_view pe);

  Collector& out_;
  const TraceSource& source_;
  std::string key_;
  std::string host_list_;
  std::map<std::tuple<std::int64_t, std::int32_t, std::string>, EarlierPieces> pieces_;  // By job, task and PE task.
  std::string condition_;  // The current job's dependency expression.
  std::unordered_map<std::string, Category> categories_;
  std::map<std::string, PeShape, std::less<>> shapes_;
  bool memory_guessed_ = false;
};

}  // namespace joulesim::sge
