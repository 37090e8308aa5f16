// Gives every job an energy tag: the one that it names, or one made from its other fields.
#pragma once

#include <cstdint>
#include <vector>

#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

enum class KeyPart : std::uint8_t { user, name, queue, project, group, account, cores };

// `key` lists the fields from which a tag's name is made. If it is empty, only the jobs that name a tag get one.
void assign_tags(JobList& jobs, const std::vector<KeyPart>& key, Notes& notes);

}  // namespace joulesim
