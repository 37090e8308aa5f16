// One job of Slurm's accounting, with each value as sacct prints it. Its JSON is brought into this form too.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace joulesim::slurm {

// clang-format off
enum class Column : std::uint8_t {
  id, raw_id, name, user, uid, group, account, wckey, qos, partition, cluster, submit, eligible, start, end, elapsed,
  raw_elapsed, suspended, limit, raw_limit, state, exit_code, cpus, requested_cpus, nodes, node_list, memory, tres,
  requested_tres, gres, requested_gres, constraints, licenses, cpu_time, energy, scaled_energy, submit_line,
  reservation, count,
};
// clang-format on

class Record {
 public:
  static constexpr auto size = static_cast<std::size_t>(Column::count);

  [[nodiscard]] bool has(Column column) const { return has_[static_cast<std::size_t>(column)]; }
  // Empty if there is no such column.
  std::string_view operator[](Column column) const { return cells_.at(static_cast<std::size_t>(column)); }
  // The first of the two that is not empty.
  [[nodiscard]] std::string_view either(Column first, Column second) const {
    return (*this)[(*this)[first].empty() ? second : first];
  }
  void set(Column column, std::string_view text) {
    has_.set(static_cast<std::size_t>(column));
    cells_.at(static_cast<std::size_t>(column)) = text;
  }

  [[nodiscard]] bool tells_run_times() const {
    const bool has_elapsed = has(Column::elapsed) || has(Column::raw_elapsed);
    return has_elapsed ? has(Column::start) || has(Column::end) || has(Column::submit)
                       : has(Column::start) && has(Column::end);
  }

 private:
  std::bitset<size> has_;
  std::array<std::string_view, size> cells_;
};

}  // namespace joulesim::slurm
