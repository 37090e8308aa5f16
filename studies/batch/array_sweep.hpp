// A sweep as a job array on the site's scheduler. Each task is a shard, and is judged only by the runs that it leaves.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "studies/batch/systems.hpp"
#include "studies/sweep/sweeper.hpp"

namespace joulesim {

struct ArrayRequest {
  const BatchSystem* system = nullptr;
  std::vector<std::string> options;    // The site's, as one would type them.
  std::vector<std::string> arguments;  // Those with which joulesim does this sweep.
  std::int64_t tasks = 0;              // At most.
  std::size_t workers = 0;             // In a task. 0: the cores that it is given.
};

class ArraySweep {
 public:
  ArraySweep(Sweeper& sweeper, ArrayRequest request);

  // For the shards that lack a run, or for all if none does.
  [[nodiscard]] std::string script() const;
  // Until each run has an outcome. `tell` hears what is submitted, and why.
  void run(const std::function<void(double)>& on_progress, const std::function<void(const std::string&)>& tell);

 private:
  [[nodiscard]] std::vector<std::size_t> lacking() const;
  [[nodiscard]] std::vector<std::size_t> shards_lacking() const;
  [[nodiscard]] std::filesystem::path id_file() const;
  // That of an earlier command, if it is still there.
  [[nodiscard]] std::optional<std::string> array_under_way() const;
  std::string submit();
  // Returns the scheduler's complaint, if any.
  std::string follow(const std::string& id, const std::function<void(double)>& on_progress);
  void give_up(const std::string& complaint);

  Sweeper& sweeper_;
  ArrayRequest request_;
  const BatchSystem& system_;
  std::vector<std::string> command_;
  std::size_t shards_ = 1;
};

}  // namespace joulesim
