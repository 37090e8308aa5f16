#include "models/energy/grid.hpp"

#include <gtest/gtest.h>

namespace joulesim {
namespace {

using namespace std::chrono_literals;

TEST(StepSeries, AnInstantBelongsToTheStepThatBeginsThenThoughStepsAreUneven) {
  const StepSeries series({Time{0s}, Time{100s}, Time{150s}, Time{400s}}, {1, 2, 4}, true);
  EXPECT_EQ(series.next_change(Time{100s}), Time{150s});
  EXPECT_EQ(series.next_change(Time{150s}), Time{400s});
  EXPECT_EQ(series.next_change(Time{550s}), Time{800s});
  EXPECT_DOUBLE_EQ(series.integral(Time{120s}, Time{510s}), 30 * 2 + 250 * 4 + 100 * 1 + 10 * 2);
}

}  // namespace
}  // namespace joulesim
