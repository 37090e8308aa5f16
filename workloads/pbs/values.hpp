// Parsers for the values in PBS's accounting and in pbsnodes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "workloads/recorded_hosts.hpp"

namespace joulesim::pbs {

// "8gb" or "512mw", where a word has 8 bytes.
std::optional<Bytes> parse_memory(std::string_view text, Bytes bare_unit);

// Torque's "2:ppn=8:gpus=1:bigmem+1:ppn=4".
struct NodeRequest {
  std::int64_t hosts = 0;
  std::int64_t cores = 0;
  std::int64_t gpus = 0;   // The fewest that any host needs.
  std::string constraint;  // The properties that all hosts need.
  bool is_exclusive = false;
};
NodeRequest parse_node_request(std::string_view text);

// Fills `hosts` from Torque's "n1/0-3,6+n2/0" or PBS Pro's "n1/0*8+n2/0*8", and returns the sum of their slots.
std::int64_t list_hosts(std::string_view exec_host, HostListWriter& hosts);

}  // namespace joulesim::pbs
