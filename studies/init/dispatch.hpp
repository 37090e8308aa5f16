// Chooses the dispatcher of the scheduler that wrote the trace, with its stock settings where no file gives any.
#pragma once

#include "workloads/site/draft.hpp"

namespace joulesim {

// Call it once the site's files and the user's own settings are in the draft. It takes no setting that the record
// contradicts.
void choose_dispatch(Draft& draft);

}  // namespace joulesim
