// What `fit` prints.
#pragma once

#include "studies/fit/fit.hpp"

namespace joulesim::cli {

void print_site_fit(const SiteFit& fit);
std::string site_fit_as_json(const SiteFit& fit);

}  // namespace joulesim::cli
