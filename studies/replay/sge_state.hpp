// A snapshot of a Grid Engine cell, as JSON, put before the `sge` priority policy. docs/fairshare.md has the format.
#pragma once

#include <string>

#include "studies/replay/tickets.hpp"

namespace joulesim {

TicketReport tickets_in_snapshot(const std::string& path);

}  // namespace joulesim
