// The fields that joulesim uses of a JOB_FINISH accounting record, from OpenLava and LSF 5.1 to 10.1.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "workloads/lsf/tokens.hpp"

namespace joulesim::lsf {

struct ExecHost {
  std::string_view name;
  std::int32_t slots = 0;
};

struct JobFinish {
  std::string_view version;
  std::int64_t id = 0;
  Time submit;
  Time begin;
  Time start;  // The epoch if it never started.
  Time end;
  std::int32_t processors = 0;  // As requested.
  bool exclusive = false;
  std::string_view user;
  std::string_view queue;
  std::string_view requirement;
  std::string_view dependency;
  std::vector<ExecHost> hosts;  // One entry for each distinct host.
  std::string_view name;
  std::string_view command;
  double cpu_seconds = -1;
  std::string_view project;
  std::int32_t exit_status = 0;
  // Older records may lack the fields below.
  std::int64_t array_index = 0;
  std::int64_t peak_kilobytes = 0;
  std::int64_t estimate_seconds = 0;
  std::int64_t limit_seconds = 0;
  std::string_view effective_requirement;
};

// `tokens` must be positioned just after the record's type. Throws Damage.
JobFinish parse_job_finish(Tokens& tokens);

}  // namespace joulesim::lsf
