// The [tags] table of a scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/energy/tag_book.hpp"
#include "models/text/setting.hpp"
#include "results/tags/tag_database.hpp"
#include "workloads/transforms/tag_keys.hpp"

namespace joulesim {

struct TagPlan {
  bool asked_for = false;  // The scenario has the table.
  std::vector<KeyPart> key{KeyPart::user, KeyPart::name};
  std::optional<double> error;
  std::optional<TagDatabase> database;
  bool save = false;
  std::vector<EnergyTag> given;  // What the database holds.
};

// Reads the database too. If it is to be saved to, checks that it can be. With `given`, it leaves the database alone.
TagPlan read_tag_plan(Setting& scenario, const std::string& folder, std::optional<std::vector<EnergyTag>> given);

}  // namespace joulesim
