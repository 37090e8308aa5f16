// A small random site that may have any of the features at once, as the text of its files.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/sim/properties/folder.hpp"

namespace joulesim::random_site {

struct Pool {
  int count = 1;
  int cores = 4;
  int slots = 4;    // Those of its cores that take jobs.
  int memory = 16;  // GiB
  int gpus = 0;
  int resting_watts = 0;  // With its GPUs.
  std::string keys;
};

// Its id is its place in the list, from 1.
struct Job {
  int submit = 0;  // Seconds after the origin, as is `begin`.
  int begin = 0;
  int user = 0;
  int cores = 1;
  int memory_per_core = 0;  // GiB
  int licences = 0;
  int after = 0;                             // The id of a job that it waits for, or 0.
  std::map<std::string, std::string> cells;  // Its other columns.
};

// In its texts, <u2> stands for the name of user 2, and <t60> for the time 60 s after the origin.
struct Site {
  std::vector<Pool> pools;
  std::vector<Job> jobs;
  std::string keys;  // Those of the scenario that are not about its pools.
  std::string prices;
  int licences = 0;
  std::optional<int> cores_per_user;
  std::optional<double> price_of_a_joule;  // Where it is constant. With the facility's overhead.
  bool keeps_its_cap = false;              // It has one, and none of the things that the manual allows to exceed it.
  bool follows_calendar = false;           // Something in it depends on the time of the week.
};

// What should make no difference to a schedule.
struct Telling {
  std::int64_t origin = 1'700'000'000;
  std::array<std::string, 4> users{"ada", "bo", "cy", "di"};
  std::vector<int> files;  // The file of each job. Empty for one file.
};

// Within a RapidCheck property.
Site draw_site();

// Returns the scenario's path. The texts go into RapidCheck's log.
std::string write(const Site& site, const Telling& telling, const Folder& folder);

}  // namespace joulesim::random_site
