// All that differs between Slurm, Grid Engine and LSF, for one who submits a job array.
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
  std::string complaint;  // In the scheduler's own words.
};

struct BatchSystem {
  std::string_view name;
  std::string_view submit;      // The command, which reads the script from its standard input.
  std::string_view directives;  // With {} for the number of tasks, which count from 1.
  std::string_view task_variable;
  std::string_view cores_variable;
  std::string_view before_id;  // In what `submit` prints.
  // The most tasks in an array: the scheduler's default, if it cannot be asked.
  std::int64_t (*array_limit)();
  // It needs no accounting. Tasks that are stuck in an error are deleted once no other is left.
  ArrayStatus (*status)(const std::string& id);
  std::string_view cancel;
};

std::span<const BatchSystem> batch_systems();

}  // namespace joulesim
