// The layouts of `tickets`.
#pragma once

#include <cstdint>

#include "studies/replay/tickets.hpp"

namespace joulesim::cli {

// For a snapshot, JSON has the keys and the rounding of a recording of qstat.
enum class Source : std::uint8_t { replay, snapshot };

void print_tickets(const TicketReport& report, Source source);
void print_tickets_as_json(const TicketReport& report, Source source);

}  // namespace joulesim::cli
