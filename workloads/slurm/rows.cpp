#include "workloads/slurm/rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/strings.hpp"
#include "workloads/job_draft.hpp"

namespace joulesim::slurm {
namespace {

// In the order of the enum. Names between slashes are one column.
constexpr std::string_view column_names =
    "jobid jobidraw jobname user uid group account wckey qos partition cluster submit eligible start end elapsed "
    "elapsedraw timelimit timelimitraw state exitcode alloccpus/ncpus reqcpus allocnodes/nnodes nodelist reqmem "
    "alloctres reqtres allocgres/reqgres totalcpu consumedenergyraw consumedenergy submitline";
constexpr std::array<std::string_view, 8> free_text_names{"jobname", "submitline",    "comment",      "constraints",
                                                          "workdir", "systemcomment", "admincomment", "extra"};

std::size_t column_of(std::string_view name) {
  const std::vector<std::string_view> all = joulesim::split(column_names, " ");
  const auto is_it = [&](std::string_view names) { return std::ranges::count(joulesim::split(names, "/"), name) > 0; };
  return static_cast<std::size_t>(std::ranges::find_if(all, is_it) - all.begin());
}

}  // namespace

std::string Rows::usual_columns(std::size_t count) {
  return fmt::format(
      "jobid,jobidraw,cluster,partition,{}account,group,gid,user,uid,submit,eligible,start,end,elapsed,exitcode,state,"
      "nnodes,ncpus,reqcpus,reqmem,reqtres,alloctres,timelimit,nodelist,jobname",
      count == 25 ? "" : "qos,");
}

bool Rows::is_header(std::string_view line) {
  if (line.empty() || is_digit(line.front()) || line.find('|') == std::string_view::npos) return false;
  const auto is_known = [](std::string_view name) {
    return column_of(to_lower(trim(name))) < static_cast<std::size_t>(Column::count);
  };
  // A prompt line may name them too, but between commas.
  return std::ranges::count_if(joulesim::split(line, "|"), is_known) >= 2;
}

Rows::Rows(std::string_view names) {
  places_.fill(absent);
  for (std::string_view given : joulesim::split(trim(names), "|,")) {
    const std::string name = to_lower(trim(take_until(given, "%")));
    if (const std::size_t column = column_of(name); column < places_.size())
      places_.at(column) = std::min(places_.at(column), width_);
    if (std::ranges::count(free_text_names, name) > 0) free_texts_.push_back(width_);
    ++width_;
  }
}

bool Rows::is_whole(std::string_view row) const {
  return free_texts_.empty() || static_cast<std::size_t>(std::ranges::count(row, '|')) + 1 >= width_;
}

std::string_view Rows::operator[](Column column) const {
  return has(column) ? trim(cells_[places_.at(static_cast<std::size_t>(column))]) : std::string_view{};
}

void Rows::split(std::string_view row) {
  pieces_.clear();
  for (bool more = true; more;) {
    more = row.find('|') != std::string_view::npos;
    pieces_.push_back(take_until(row, "|"));
  }
  // `sacct -p` ends each row with a bar. A last cell that is empty anyway is told from that by the others' looks.
  if (pieces_.size() > width_ && pieces_.back().empty()) {
    const std::string_view last = pieces_.back();
    pieces_.pop_back();
    for (const std::size_t loose : pieces_.size() == width_ ? std::vector{absent} : free_texts_) {
      lay_out(loose);
      if (looks_right()) return;
    }
    pieces_.push_back(last);
  }
  if (pieces_.size() == width_) return lay_out(absent);
  for (const std::size_t loose : pieces_.size() > width_ ? free_texts_ : std::vector<std::size_t>{}) {
    lay_out(loose);
    if (looks_right()) return;
  }
  throw Damage{pieces_.size() < width_ ? "too few fields" : "too many fields",
               fmt::format("it has {} fields for {} columns", pieces_.size(), width_)};
}

void Rows::lay_out(std::size_t loose) {
  const std::size_t surplus = pieces_.size() - width_;
  cells_.resize(width_);
  for (std::size_t at = 0; at < width_; ++at)
    cells_[at] = {pieces_[at > loose ? at + surplus : at].begin(), pieces_[at >= loose ? at + surplus : at].end()};
}

bool Rows::looks_right() const {
  const auto is_time = [&](Column column) {
    const std::string_view text = (*this)[column];
    const bool is_date = text.size() >= 9 && is_digit(text.front()) && is_digit(text[3]);
    return !has(column) || is_date || text == "Unknown" || text == "None";
  };
  const auto is_count = [&](Column column) {
    return !has(column) || (!(*this)[column].empty() && is_digit((*this)[column].front()));
  };
  return is_time(Column::submit) && is_time(Column::start) && is_time(Column::end) && is_count(Column::cpus) &&
         is_count(Column::id) && is_count(Column::elapsed);
}

}  // namespace joulesim::slurm
