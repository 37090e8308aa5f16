// What is free on each host now, indexed by free cores so that placement does not scan the cluster.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/cluster/allocation.hpp"
#include "models/cluster/cluster.hpp"
#include "models/hosts/host_state.hpp"
#include "models/state/index_set.hpp"

namespace joulesim {

// Its searches are among the hosts that are awake, unless they are given another tier.
class Vacancy {
 public:
  explicit Vacancy(const Cluster& cluster);

  [[nodiscard]] const Portion& free(HostId host) const { return hosts_[host].free; }
  // A closed host keeps its jobs and takes no more. It is in none of the counts and searches below.
  [[nodiscard]] bool is_open(HostId host) const { return hosts_[host].tier != Tier::none; }
  [[nodiscard]] Tier tier(HostId host) const { return hosts_[host].tier; }
  [[nodiscard]] bool all_open() const { return closed_hosts_ == 0; }
  // True if no job holds any of it, or waits there to be resumed.
  [[nodiscard]] bool is_idle(HostId host) const {
    return hosts_[host].free.cores == hosts_[host].slots && hosts_[host].displaced == 0;
  }
  // Also on hosts that would have to wake.
  [[nodiscard]] std::int64_t free_cores() const { return free_cores_; }
  [[nodiscard]] std::int64_t free_cores(Tier tier) const { return index(tier).free_cores; }
  [[nodiscard]] bool has_dormant_hosts() const { return free_cores_ > free_cores(Tier::awake); }
  // Changes whenever something becomes free. Until then, what did not fit still does not.
  [[nodiscard]] std::uint64_t releases() const { return releases_; }

  // The first neighbours within `range`, at most `count`, that have exactly so many cores free. Empty if there is none.
  [[nodiscard]] HostRange first_run(std::int32_t free_cores, HostRange range, std::uint32_t count,
                                    Tier tier = Tier::awake) const;

  // These call `visit` on the hosts of `range` with at least `least` free cores until it returns true, and tell
  // whether it did. Equal hosts come in order of id.
  template <class Visit>
  // NOLINTNEXTLINE(modernize-use-nodiscard): what `visit` does may be all that is wanted.
  bool fullest_first(HostRange range, std::int32_t least, Visit visit, Tier tier = Tier::awake) const {
    const Index& own = index(tier);
    for (auto n = own.counts.next(static_cast<std::size_t>(least)); n != IndexSet::none; n = own.counts.next(n + 1)) {
      if (visit_each(own.by_free_cores[n], range, visit)) return true;
    }
    return false;
  }

  template <class Visit>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  bool emptiest_first(HostRange range, std::int32_t least, Visit visit, Tier tier = Tier::awake) const {
    const Index& own = index(tier);
    for (auto n = own.counts.previous(IndexSet::none); n != IndexSet::none; n = own.counts.previous(n)) {
      if (n < static_cast<std::size_t>(least)) break;
      if (visit_each(own.by_free_cores[n], range, visit)) return true;
    }
    return false;
  }

  // Of every tier up to `last`.
  template <class Visit>
  void visit_open(std::int32_t least, Visit visit, Tier last = Tier::remote) const {
    for (const Tier tier : {Tier::awake, Tier::waking, Tier::asleep, Tier::remote}) {
      if (tier > last || emptiest_first(hosts_.ids(), least, visit, tier)) return;
    }
  }

  void take(const Allocation& allocation);
  void release(const Allocation& allocation);
  // For a job that was preempted there (1), and is so no longer (-1).
  void count_displaced(const Allocation& allocation, std::int32_t change);
  void set_tier(HostRange hosts, Tier tier);

 private:
  struct Host {
    Portion free;
    std::int32_t slots = 0;
    std::int32_t displaced = 0;
    Tier tier = Tier::awake;
  };

  struct Index {
    std::vector<IndexSet> by_free_cores;  // Full hosts are not listed.
    IndexSet counts;                      // The entries that list a host.
    std::int64_t free_cores = 0;
  };

  template <class Visit>
  static bool visit_each(const IndexSet& hosts, HostRange range, Visit& visit) {
    for (auto host = hosts.next(range.first.value); host < range.last.value; host = hosts.next(host + 1)) {
      if (visit(HostId{host})) return true;
    }
    return false;
  }

  [[nodiscard]] const Index& index(Tier tier) const { return indexes_[static_cast<std::size_t>(tier)]; }
  template <class Edit>
  void change(HostRange range, Edit edit);
  void list(HostRange range, std::int32_t free_cores, Tier tier);
  void unlist(HostRange range, std::int32_t free_cores, Tier tier);

  IdVector<HostId, Host> hosts_;
  std::array<Index, static_cast<std::size_t>(Tier::none)> indexes_;
  std::int64_t free_cores_ = 0;
  std::int64_t closed_hosts_ = 0;
  std::uint64_t releases_ = 1;
};

}  // namespace joulesim
