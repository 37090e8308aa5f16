// The hosts that jobs name with Grid Engine's `-q QUEUE@HOST`, where HOST may be a glob or an @GROUP.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

class NamedHosts {
 public:
  explicit NamedHosts(Cluster& cluster) : cluster_(cluster) {}

  // The hosts that a Request::queues names for one queue, or for any if `queue` is empty. Case and domains are ignored.
  // A name that the cluster lacks stands for all hosts.
  HostSetId of(std::string_view instances, std::string_view queue = {});
  [[nodiscard]] const std::set<std::string>& unknown() const { return unknown_; }

 private:
  bool mark(std::string_view pattern, IdVector<HostId, std::uint8_t>& holds);

  Cluster& cluster_;
  std::multimap<std::string, HostId> by_name_;
  std::map<std::pair<std::string, std::string>, HostSetId> known_;
  std::set<std::string> unknown_;
};

// Narrows each job's hosts to those that it names, unless they could not hold it.
void keep_to_named_hosts(JobList& jobs, Cluster& cluster, Notes& notes);

}  // namespace joulesim
