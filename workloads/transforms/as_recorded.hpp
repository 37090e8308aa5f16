// Makes jobs ready to start exactly when they really did.
#pragma once

#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

// The record shows that all else that a job asked for was there at its start, so only its cores and GPUs are left.
void free_of_constraints(Workload& workload, Notes& notes);

}  // namespace joulesim
