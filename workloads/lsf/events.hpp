// The records of LSF's lsb.events that tell what its accounting lacks: run limits, and closures of hosts and queues.
#pragma once

#include <string_view>

#include "workloads/collector.hpp"
#include "workloads/lsf/tokens.hpp"

namespace joulesim::lsf {

// True for the types of record that lsb.events has, and lsb.acct has not.
bool is_event(std::string_view type);
// `tokens` must be positioned just after the record's type. Other types of record are passed over. Throws Damage.
void read_event(std::string_view type, Tokens& tokens, Collector& out);

}  // namespace joulesim::lsf
