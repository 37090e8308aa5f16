// The options of the commands that run several simulations and set them against each other.
#pragma once

#include "cli/command.hpp"
#include "cli/views/terminal.hpp"
#include "studies/compare/sides.hpp"

namespace joulesim::cli {

class StudyOptions {
 public:
  // After the command's own.
  std::vector<Argument> added_to(std::vector<Argument> arguments, bool reads_results = true);
  [[nodiscard]] bool any_given() const { return !as_arguments().empty() || workers_ || !traces_.empty(); }
  // 0 unless it is given.
  [[nodiscard]] std::size_t workers() const;
  // Those that decide the figures, for another joulesim.
  [[nodiscard]] std::vector<std::string> as_arguments() const;

  // `method`, with what the options change.
  [[nodiscard]] Method method(Method method = {}) const;
  // `bar` must outlive it.
  [[nodiscard]] Effort effort(ProgressBar& bar) const;
  [[nodiscard]] const std::vector<std::string>& overrides() const { return overrides_; }
  [[nodiscard]] const std::vector<std::string>& traces() const { return traces_; }

  // A side for each input, and then for each of `variants` one that is the first with that override.
  void add_sides(const std::vector<std::string>& inputs, const std::vector<std::string>& variants, Sides& sides) const;

 private:
  [[nodiscard]] Setting given_method() const;

  std::optional<std::string> replicas_, shake_, seed_, warmup_, drain_, workers_;
  std::vector<std::string> overrides_;
  std::vector<std::string> traces_;
};

}  // namespace joulesim::cli
