// Which energy tags a `bentags` command line means, and who may remove them.
#pragma once

#include <string>
#include <vector>

#include "models/notes.hpp"
#include "results/tags/tag_database.hpp"

namespace joulesim {

struct TagQuery {
  std::vector<std::string> users;  // From -u. "all" is everyone; none is the caller.
  std::vector<std::string> words;  // "[user.]name". After -u, a word that has tags and names none is one more user.
};

// The login name of this process's user.
std::string caller();
// $JOULESIM_TAGS, or else joulesim/tags.db in the XDG data folder.
std::string default_tag_database();

// Throws InputError for a name that is illegal or not there.
std::vector<EnergyTag> select_tags(std::vector<EnergyTag> all, const TagQuery& query);

// All of them or none. Only root and the database's owner may remove another user's.
std::vector<EnergyTag> remove_tags(const TagDatabase& database, const TagQuery& query);

// From the output of LSF's bentags. They replace tags of the same name, under the rule for removing those.
std::vector<EnergyTag> import_tags(const TagDatabase& database, const std::string& listing, Notes& notes);

}  // namespace joulesim
