// Simulates a scenario with proposals added to it, in forked workers that share the trace.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "studies/experiment.hpp"
#include "studies/fit/error.hpp"
#include "studies/fit/proposal.hpp"

namespace joulesim::fitting {

// They are infinite if the scenario is refused, or starts fewer jobs than it does without proposals.
struct Errors {
  double chosen_on = 0;  // In the first two thirds of the time.
  double overall = 0;
  std::array<double, 2> thirds{};  // In each of the first two.
};

class Trials {
 public:
  // All must outlive it. `on_run` is told the number of simulations so far.
  Trials(LoadedScenario& loaded, const Site& site, std::size_t workers, std::function<void(std::int64_t)> on_run)
      : loaded_(loaded), site_(site), workers_(workers), on_run_(std::move(on_run)) {}

  std::vector<Waits> waits_of(const std::vector<Proposals>& models);
  // Call it with the waits of the scenario without proposals, before errors_of().
  void set_baseline(const Waits& waits);
  // It simulates no scenario twice.
  std::vector<Errors> errors_of(const std::vector<Proposals>& models);
  Errors errors_of(const Proposals& model) { return errors_of(std::vector<Proposals>(1, model)).front(); }
  [[nodiscard]] std::int64_t runs() const { return runs_; }

 private:
  [[nodiscard]] std::string text_of(const Proposals& model) const;
  Waits simulate(const std::string& text);
  [[nodiscard]] Errors errors_in(const Waits& waits) const;

  LoadedScenario& loaded_;
  const Site& site_;
  std::size_t workers_;
  std::function<void(std::int64_t)> on_run_;
  std::int64_t runs_ = 0;
  std::ptrdiff_t jobs_started_ = 0;
  std::map<std::string, Errors> known_;
};

}  // namespace joulesim::fitting
