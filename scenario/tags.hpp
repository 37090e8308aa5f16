// The [tags] table of a scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/energy/tag_store.hpp"
#include "results/tags/tag_database.hpp"
#include "text/setting.hpp"
#include "workloads/transforms/tag_keys.hpp"

namespace joulesim {

struct TagConfig {
  bool asked_for = false;  // The scenario has the table.
  std::vector<KeyPart> key{KeyPart::user, KeyPart::name};
  std::optional<double> error;
  std::optional<TagDatabase> database;
  bool save = false;
  std::vector<EnergyTag> given;  // The tags known at the start, usually from the database.
};

// Also reads the tag database, and checks that it is writable if `save` is set. `given` tags replace the database.
TagConfig read_tag_config(Setting& scenario, const std::string& folder, std::optional<std::vector<EnergyTag>> given);

}  // namespace joulesim
