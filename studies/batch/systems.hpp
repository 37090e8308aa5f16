// Everything that differs between Slurm, Grid Engine and LSF in submitting and polling a job array.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

struct ArrayStatus {
  enum class Kind : std::uint8_t { alive, gone, unknown };

  Kind kind = Kind::unknown;
  std::string error_message;  // The scheduler's error message, if any.
};

struct ArrayId {
  std::string number;
  std::string cluster;  // Empty for the one that commands go to by default.
};

struct BatchSystem {
  std::string_view name;
  std::string_view submit;      // The submit command, which reads the script from its standard input.
  std::string_view directives;  // The script's header, with {} for the number of tasks. Tasks count from 1.
  std::string_view task_variable;
  std::string_view cores;      // A shell expression for the cores that a task was given on its host.
  std::string_view before_id;  // The text that precedes the job id in the output of `submit`.
  // Returns the site's maximum array size, or the scheduler's default if the query fails.
  std::int64_t (*array_limit)(const std::vector<std::string>& submit_command);
  // Polls the queue, and needs no accounting. Tasks stuck in an error state are deleted once no other task is left.
  ArrayStatus (*status)(const ArrayId& id);
  std::string_view cancel;
};

std::span<const BatchSystem> batch_systems();

}  // namespace joulesim
