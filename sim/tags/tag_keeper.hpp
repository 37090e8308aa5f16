// Creates energy tags from the jobs that finish, and notes what each job's tag led the scheduler to expect.
#pragma once

#include <cstdint>

#include "models/energy/energy_records.hpp"
#include "models/energy/tag_book.hpp"
#include "policies/process.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class TagKeeper final : public Process {
 public:
  TagKeeper(const State& state, const SpeedModel& speed, TagBook& book, TagRecords& records);

  void begin(Control& /*control*/) override {}
  void on_start(const Run& run) override;
  void on_pace_change(const Run& run) override {
    if (run.stops != 0 || !may_create(run)) measuring_[run.slot] = 0;
  }
  void on_end(const Run& run) override;

 private:
  [[nodiscard]] bool may_create(const Run& run) const;
  // False without a usable tag.
  bool expect(const Run& run);

  const State& state_;
  const SpeedModel& speed_;
  TagBook& book_;
  TagRecords& records_;
  IdVector<RunSlot, std::uint8_t> measuring_;  // The run will leave a tag if it goes on undisturbed and succeeds.
  double core_time_ = 0;
  double tagged_core_time_ = 0;
};

}  // namespace joulesim
