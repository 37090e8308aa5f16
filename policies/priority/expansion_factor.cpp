// The job that has waited longest for its length goes first.
#include <algorithm>

#include "policies/priority/lanes.hpp"
#include "policies/registry.hpp"

namespace joulesim {
namespace {

class ExpansionFactor final : public Lanes {
 public:
  explicit ExpansionFactor(const Setup& setup) : Lanes(setup.state) {}

  Standings standings() override {
    Standings standings{.job_columns = {{"expansion_factor", 3}}};
    for (const JobId job : waiting_jobs()) standings.jobs[job] = {score(job)};
    return standings;
  }

 private:
  [[nodiscard]] LaneKey lane_of(JobId job) const override { return {state().estimate(job).count()}; }

  double score(JobId job) override {
    const double length = std::max(1.0, to_seconds(state().estimate(job)));
    return 1 + to_seconds(state().now - state().jobs[job].submit) / length;
  }
};

const Registration<ExpansionFactor> expansion_factor({.name = "expansion_factor",
                                                      .help = "The highest (wait + estimate) / estimate first."});

}  // namespace
}  // namespace joulesim
