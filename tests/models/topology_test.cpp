#include "models/topology/topology.hpp"

#include <gtest/gtest.h>

#include "models/binding/core_fit.hpp"
#include "models/cluster/pool_topology.hpp"
#include "tests/random.hpp"

namespace joulesim {
namespace {

Topology even(std::int32_t cores, std::int32_t sockets, std::int32_t nodes) {
  return {layout_of({.cores = cores, .sockets = sockets, .numa_nodes = nodes, .threads = 2 * cores, .gpus = 4}),
          {{0, 1}, {1, 2}}};
}

TEST(Topology, TheGraphHasEveryLevelInEitherNesting) {
  for (const auto& [sockets, nodes, outer] : {std::tuple{2, 4, Unit::socket}, {4, 2, Unit::numa}, {1, 1, Unit::numa}}) {
    const Topology topology = even(16, sockets, nodes);
    EXPECT_EQ(topology.outer(), outer);
    EXPECT_EQ(topology.count(Unit::socket), sockets);
    EXPECT_EQ(topology.count(Unit::numa), nodes);
    EXPECT_EQ(topology.count(Unit::core), 16);
    EXPECT_EQ(topology.count(Unit::thread), 32);
    EXPECT_EQ(topology.count(Unit::gpu), 4);
    EXPECT_EQ(topology.fewest_cores_in(Unit::socket), 16 / sockets);
  }
}

TEST(Topology, GpusAreLinkedOnlyThroughEachOther) {
  const Topology topology = even(16, 2, 2);
  EXPECT_TRUE(topology.are_linked({0b0111}));
  EXPECT_FALSE(topology.are_linked({0b0101}));
  EXPECT_FALSE(topology.are_linked({0b1111}));
  EXPECT_EQ(topology.near({0b0011}), CellMask{0b01});
  EXPECT_EQ(topology.near({0b0110}), CellMask{0b11});
}

Affinity random_affinity(Random& random) {
  const auto pick = [&](std::initializer_list<Unit> units) { return *(units.begin() + random.below(units.size())); };
  const auto sometimes = [&] { return random.below(3) == 0; };
  return {.unit = pick({Unit::thread, Unit::core, Unit::core, Unit::core, Unit::socket, Unit::numa}),
          .units = random.from(1, 3),
          .groups = sometimes() ? 2 : 1,
          .same = pick({Unit::host, Unit::host, Unit::socket, Unit::numa}),
          .exclusive = pick({Unit::core, Unit::socket, Unit::numa}),
          .in_task = sometimes(),
          .in_job = sometimes(),
          .all_jobs = sometimes(),
          .distribute = static_cast<Distribution>(random.below(3)),
          .pack_level = pick({Unit::host, Unit::host, Unit::socket, Unit::numa}),
          .pack_limit = random.from(1, 2)};
}

// Backfill reservations rely on both properties.
TEST(CoreFit, WhatIsCountedCanBeChosenAndAFreedCoreTakesNoRoomAway) {
  Random random(1);
  const std::array topologies{even(16, 2, 4), even(16, 4, 2), even(12, 2, 2), even(24, 2, 8)};
  for (int round = 0; round < 200'000; ++round) {
    const Topology& topology = topologies[random.below(topologies.size())];
    const Affinity affinity = random_affinity(random);
    BoundDevices free{.cores = CoreSet(topology.cores())};
    const std::size_t odds = 2 + random.below(8);
    for (std::int32_t core = 0; core < topology.cores(); ++core) {
      if (random.below(odds) > 0) free.cores.add({core, 1});
    }
    const std::int32_t most = CoreFit(topology, affinity, free, {}).most_tasks(topology.all_cells(), 99);
    if (most == 0) continue;
    const std::int32_t tasks = random.from(1, most);
    const auto between_jobs = static_cast<Distribution>(random.below(3));
    const auto chosen = CoreFit(topology, affinity, free, {}).choose(topology.all_cells(), tasks, between_jobs);
    ASSERT_TRUE(chosen && free.cores.has_all(chosen->cores)) << round;
    ASSERT_EQ(chosen->computing.count(), tasks * cores_of_a_task(affinity, topology)) << round;
    free.cores.add({random.from(0, topology.cores() - 1), 1});
    EXPECT_GE(CoreFit(topology, affinity, free, {}).most_tasks(topology.all_cells(), 99), most) << round;
  }
}

}  // namespace
}  // namespace joulesim
