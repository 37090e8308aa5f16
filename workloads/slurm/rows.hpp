// The rows of `sacct -P`, in which nothing is escaped and the user has chosen the columns.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim::slurm {

// clang-format off
enum class Column : std::uint8_t {
  id, raw_id, name, user, uid, group, account, wckey, qos, partition, cluster, submit, eligible, start, end, elapsed,
  raw_elapsed, limit, raw_limit, state, exit_code, cpus, requested_cpus, nodes, node_list, memory, tres, requested_tres,
  gres, cpu_time, energy, scaled_energy, submit_line, count,
};
// clang-format on

class Rows {
 public:
  // XDMoD's columns, which a file without a header is taken to have. `count` is 26, or 25 without the QOS.
  static std::string usual_columns(std::size_t count);
  static bool is_header(std::string_view line);

  // `names` are the column names, separated by `|` or commas, in any case, perhaps with a width as in "JobName%30".
  explicit Rows(std::string_view names);

  [[nodiscard]] bool has(Column column) const { return places_.at(static_cast<std::size_t>(column)) != absent; }
  // False if the row has too few fields and has a free-text column, so that it may continue on the next line.
  [[nodiscard]] bool is_whole(std::string_view row) const;
  // Throws Damage. The cells are views of `row`.
  void split(std::string_view row);
  std::string_view operator[](Column column) const;  // Empty if there is no such column.

 private:
  static constexpr std::size_t absent = SIZE_MAX;

  // Fills cells_ from pieces_. Any surplus pieces are joined into the free-text column at index `loose`.
  void lay_out(std::size_t loose);
  [[nodiscard]] bool looks_right() const;

  std::size_t width_ = 0;
  std::array<std::size_t, static_cast<std::size_t>(Column::count)> places_{};
  std::vector<std::size_t> free_texts_;  // The columns that can hold a `|` or a newline.
  std::vector<std::string_view> pieces_;
  std::vector<std::string_view> cells_;
};

}  // namespace joulesim::slurm
