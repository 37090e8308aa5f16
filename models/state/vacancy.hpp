// What is free on each host now, indexed by free cores so that placement does not scan the cluster.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/allocation.hpp"
#include "models/cluster/cluster.hpp"
#include "models/state/index_set.hpp"

namespace joulesim {

class Vacancy {
 public:
  explicit Vacancy(const Cluster& cluster);

  [[nodiscard]] const Portion& free(HostId host) const { return hosts_[host].free; }
  // A closed host keeps its jobs and takes no more. It is in none of the counts and searches below.
  [[nodiscard]] bool is_open(HostId host) const { return hosts_[host].open; }
  [[nodiscard]] bool all_open() const { return closed_hosts_ == 0; }
  [[nodiscard]] std::int64_t free_cores() const { return free_cores_; }
  // Changes whenever something becomes free. Until then, what did not fit still does not.
  [[nodiscard]] std::uint64_t releases() const { return releases_; }

  // The first neighbours within `range`, at most `count`, that have exactly so many cores free. Empty if there is none.
  [[nodiscard]] HostRange first_run(std::int32_t free_cores, HostRange range, std::uint32_t count) const;

  // These two call `visit` on the hosts of `range` with at least `least` free cores until it returns true, and tell
  // whether it did. Equal hosts come in order of id.
  template <class Visit>
  // NOLINTNEXTLINE(modernize-use-nodiscard): what `visit` does may be all that is wanted.
  bool fullest_first(HostRange range, std::int32_t least, Visit visit) const {
    for (auto n = counts_.next(static_cast<std::size_t>(least)); n != IndexSet::none; n = counts_.next(n + 1)) {
      if (visit_each(by_free_cores_[n], range, visit)) return true;
    }
    return false;
  }

  template <class Visit>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  bool emptiest_first(HostRange range, std::int32_t least, Visit visit) const {
    for (auto n = counts_.previous(IndexSet::none); n != IndexSet::none; n = counts_.previous(n)) {
      if (n < static_cast<std::size_t>(least)) break;
      if (visit_each(by_free_cores_[n], range, visit)) return true;
    }
    return false;
  }

  void take(const Allocation& allocation);
  void release(const Allocation& allocation);
  void set_open(HostId host, bool open);

 private:
  struct Host {
    Portion free;
    bool open = true;
  };

  template <class Visit>
  static bool visit_each(const IndexSet& hosts, HostRange range, Visit& visit) {
    for (auto host = hosts.next(range.first.value); host < range.last.value; host = hosts.next(host + 1)) {
      if (visit(HostId{host})) return true;
    }
    return false;
  }

  template <class Edit>
  void change(HostRange range, Edit edit);
  void list(HostRange range, std::int32_t free_cores);
  void unlist(HostRange range, std::int32_t free_cores);

  IdVector<HostId, Host> hosts_;
  std::vector<IndexSet> by_free_cores_;  // Full hosts are not listed.
  IndexSet counts_;                      // The entries of by_free_cores_ that list a host.
  std::int64_t free_cores_ = 0;
  std::int64_t closed_hosts_ = 0;
  std::uint64_t releases_ = 1;
};

}  // namespace joulesim
