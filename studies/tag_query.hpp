// Selects the energy tags that a `bentags` command line names, and checks who may remove them.
#pragma once

#include <string>
#include <vector>

#include "models/notes.hpp"
#include "results/tags/tag_database.hpp"

namespace joulesim {

struct TagQuery {
  std::vector<std::string> users;  // From -u. "all" means every user, and an empty list means the caller.
  std::vector<std::string> words;  // "[user.]name". With -u, a word that names a tag owner and no tag is one more user.
};

// The login name of this process's user.
std::string caller();
// $JOULESIM_TAGS, or else joulesim/tags.db in the XDG data folder.
std::string default_tag_database();

// Throws InputError for a tag name that is illegal or not found.
std::vector<EnergyTag> select_tags(std::vector<EnergyTag> all, const TagQuery& query);

// Removes all selected tags or none. Only root and the database's owner may remove another user's tags.
std::vector<EnergyTag> remove_tags(const TagDatabase& database, const TagQuery& query);

// Imports saved output of LSF's bentags, replacing tags of the same name. Needs the same rights as remove_tags().
std::vector<EnergyTag> import_tags(const TagDatabase& database, const std::string& listing, Notes& notes);

}  // namespace joulesim
