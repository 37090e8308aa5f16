// Where the reference scheduler puts a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/sim/properties/reference.hpp"

namespace joulesim::reference {

// A host, and what it has free.
struct Host {
  const Pool* pool = nullptr;
  int cores = 0;
  int memory = 0;
  int gpus = 0;
  std::optional<int> listed_cores;  // What is really free, if the counts above are only what a job may use.

  [[nodiscard]] int free_cores() const { return listed_cores.value_or(cores); }

  void give(const Job& job, int share);
  // Returns the most cores that this host could give to the job.
  [[nodiscard]] int room_for(const Job& job) const;
};

using Hosts = std::vector<Host>;
using Shares = std::vector<int>;  // A job's cores on each host.

// Splits the cores of a job that asks for a number of hosts, largest first: 7 cores on 3 hosts are 3, 2 and 2.
std::vector<int> even_shares(const Job& job);
// Each of `order` in turn takes as much of the job as it can.
Shares place_in_order(const Job& job, const Hosts& hosts, const std::vector<std::size_t>& order);
// The hosts by their free cores. Equal ones stay in order.
std::vector<std::size_t> by_free_cores(const Hosts& hosts, bool most_first);
bool fits(const Job& job, const Hosts& hosts);
std::optional<Shares> place(const Job& job, const Hosts& hosts, const std::string& policy);

}  // namespace joulesim::reference
