// Grid Engine's scheduler configuration, as far as it orders jobs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "policies/fairshare/usage.hpp"
#include "policies/registry.hpp"

namespace joulesim::sge {

// One value for each of Grid Engine's usage types: cpu, mem and io.
template <class Value>
using ByResource = std::array<Value, 3>;

// The functional shares, or the override tickets, of users, projects and departments (the three categories).
struct Holdings {
  static constexpr std::size_t categories = 3;

  IdVector<OwnerId, std::array<std::uint32_t, categories>> holders;  // Indexes into `amounts`, one for each category.
  std::vector<double> amounts{0};                                    // Entry 0 is for all holders that have nothing.
  bool shared = true;                                                // A holder's amount is divided among its jobs.
};

struct Config {
  // Warns of settings that Grid Engine would refuse, or that do nothing.
  explicit Config(const Setup& setup);

  [[nodiscard]] bool names(char policy) const { return hierarchy.find(policy) != std::string::npos; }

  ByResource<double> usage_weights{};  // They add up to 1, or are all 0.
  ByResource<Decay> decays;
  double compensation_factor;
  double share_tickets;
  double functional_tickets;
  std::array<double, Holdings::categories + 1> category_weights;  // The last is the weight of the job's own share.
  Holdings functional_shares;
  Holdings override_tickets;
  std::int64_t max_functional_jobs;
  std::int64_t max_pending_tasks;
  std::string hierarchy;
  double ticket_weight;
  double urgency_weight;
  double priority_weight;
  double waiting_time_weight;
  double deadline_weight;
  IdVector<RequestId, double> slot_urgencies;  // For each slot of a job, from all the resources that it requests.
};

std::vector<Parameter> parameters();

// Parses usage: a single number for cpu, or a table or text such as "cpu=1,mem=2".
ByResource<double> as_usage(const Setting& value);

}  // namespace joulesim::sge
