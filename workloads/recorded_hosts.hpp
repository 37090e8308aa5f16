// The hosts on which jobs really ran. A job keeps them as text, which is expanded only when it is needed:
//
//   n[01-02],big1    these hosts, with unknown shares of the job's slots
//   n1*16,n2*4       with so many slots on each
//   n1,...           and others that the record does not name
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/initial_state.hpp"
#include "models/job.hpp"

namespace joulesim {

// Builds such a text for a reader, from hosts in any order. A host that comes again gets the sum of its slots.
class HostListWriter {
 public:
  void clear() { shares_.clear(); }
  // `host` must stay valid until text() is called.
  void add(std::string_view host, std::int64_t slots) { shares_.emplace_back(host, slots); }
  std::string_view text();  // Valid until the next call.
  // These two hold after text().
  [[nodiscard]] std::size_t hosts() const { return shares_.size(); }
  [[nodiscard]] bool is_even() const;

 private:
  std::vector<std::pair<std::string_view, std::int64_t>> shares_;
  std::string text_;
};

class RecordedHosts {
 public:
  struct Share {
    std::size_t host = 0;    // An index into names().
    std::int32_t slots = 0;  // 0 if the record does not tell.
  };
  struct List {
    std::vector<Share> shares;
    bool is_complete = true;
  };

  explicit RecordedHosts(const Workload& workload) : workload_(workload) {}

  // Empty if the record has none. A few wide ranges could take all memory, so it is also empty once the calls so far
  // have returned far more hosts than real jobs have (docs/limits.md).
  const List& of(JobId job);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }  // Of the hosts returned so far.
  [[nodiscard]] bool has_left_out_some() const { return has_left_out_some_; }

  // The job's slots on one of its hosts. Where the record does not tell, these give an even share, and a lower bound.
  [[nodiscard]] std::int32_t likely_slots(JobId job, const List& list, const Share& share) const;
  [[nodiscard]] std::int32_t least_slots(JobId job, const List& list, const Share& share) const;

 private:
  List expand(std::string_view text, std::int64_t most);

  const Workload& workload_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> places_;
  std::unordered_map<std::uint32_t, List> lists_;
  std::int64_t budget_used_ = 0;
  bool has_left_out_some_ = false;
};

// Finds a job's recorded hosts in a cluster, whatever the case and the domain of their names.
class RecordedHostIds {
 public:
  RecordedHostIds(const Workload& workload, const Cluster& cluster) : recorded_(workload), cluster_(cluster) {}

  // Empty unless the cluster has all that the record names.
  std::vector<InitialState::HostShare> of(JobId job);

 private:
  RecordedHosts recorded_;
  const Cluster& cluster_;
  std::unordered_map<std::string, HostId> ids_;
};

}  // namespace joulesim
