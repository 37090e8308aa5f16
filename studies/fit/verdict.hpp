// The figures by which a fit is judged.
#pragma once

#include "studies/fit/error.hpp"
#include "studies/fit/fit.hpp"

namespace joulesim::fitting {

SiteFit::Agreements agreements_of(const SiteRecord& record, const Waits& waits);

// The few users or queues that hold the most waiting beyond what is simulated.
std::vector<SiteFit::Unexplained> unexplained_by(const SiteRecord& record, const Waits& waits, Name Owner::* field);

}  // namespace joulesim::fitting
