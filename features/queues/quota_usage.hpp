// Counts what running jobs hold against each quota, and tells how much more a job may have.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "models/hosts/site_config.hpp"
#include "models/queues.hpp"
#include "sim/rules/rules.hpp"

namespace joulesim {

class QuotaUsage {
 public:
  // The running jobs that share one quota's amounts, such as those of one user.
  struct Account {
    struct Usage {
      std::int64_t jobs = 0;
      std::int64_t cores = 0;
      std::vector<double> amounts;  // One for each of Quota::limits.
    };

    std::size_t quota = 0;
    Usage all;
    std::map<HostId, Usage> on_host;  // Only if Quota::depends_on_hosts().
  };
  using Accounts = std::vector<Account*>;

  QuotaUsage(const State& state, std::span<const Quota> quotas, std::span<const SharedResource> resources);

  // The accounts that a job of this owner counts in if it runs in `queue`.
  const Accounts& accounts_of(OwnerId owner, Name queue);

  // Rejects a job that exceeds a quota by itself, and holds one that could not start even on an otherwise empty
  // cluster.
  [[nodiscard]] Verdict judge(JobId job, const Accounts& accounts) const;
  [[nodiscard]] Verdict judge(JobId job, const Accounts& accounts, const Allocation& allocation) const;
  // An upper bound on the jobs that judge() lets go, among those with the same accounts and shared resources.
  [[nodiscard]] Size largest_eligible(JobId job, const Accounts& accounts) const;
  // The slots that the job may have on each host now. Empty if no quota limits that.
  [[nodiscard]] IdVector<HostId, std::int32_t> slots_by_host(JobId job, const Accounts& accounts,
                                                             const Constraints& others) const;
  // Sets `open` to 1 for each host on which the quotas leave the job a share, whether or not the host has room.
  void mark_open_hosts(JobId job, const Accounts& accounts, IdVector<HostId, std::uint8_t>& open) const;
  void count(JobId job, const Accounts& accounts, const Allocation& allocation, int sign);

 private:
  // What a job takes of one amount.
  struct Rate {
    double per_job = 0;
    double per_slot = 0;
    double per_host = 0;
  };
  // The part of a job that one quota covers.
  struct Extent {
    std::int64_t slots = 0;
    std::int64_t hosts = 0;
    std::int64_t new_hosts = 0;  // Those on which the account has no job yet.

    Extent operator+(const Extent& other) const {
      return {slots + other.slots, hosts + other.hosts, new_hosts + other.new_hosts};
    }
  };
  struct Reasons {
    std::string full;
    std::string too_small;
    const char* in_slurm = nullptr;
  };
  using Usage = Account::Usage;

  [[nodiscard]] bool is_in_force(const Quota& quota) const;
  [[nodiscard]] Rate rate_of(JobId job, const Quota::Limit& limit) const;
  [[nodiscard]] double amount_of(JobId job, const Quota::Limit& limit, const Extent& extent) const;
  [[nodiscard]] bool fits(JobId job, const Quota& quota, const Usage* used, const Extent& extent) const;
  [[nodiscard]] Verdict refusal(std::size_t quota, bool fits_alone) const;
  // The most slots that the job could add on one more host, if it has `placed` already.
  [[nodiscard]] std::int32_t slots_left(JobId job, const Account& account, HostId host, const Extent& placed) const;
  [[nodiscard]] bool covers(const Account& account, HostId host) const {
    return is_among(host, state_.cluster.host_set(quotas_[account.quota].hosts));
  }
  // Those of `accounts` whose quotas are in force and depend on the job's hosts.
  [[nodiscard]] Accounts by_host(const Accounts& accounts) const;
  // Returns the slots that all of these accounts allow on each host, where the job could have `room`.
  [[nodiscard]] IdVector<HostId, std::int32_t> slots_within(JobId job, const Accounts& accounts,
                                                            const HostRoom& room) const;
  void deal(JobId job, const Accounts& shared, const HostRoom& room, IdVector<HostId, std::int32_t>& slots) const;
  // True if the job would fit, were there no other jobs than those of these accounts.
  [[nodiscard]] bool could_be_placed(JobId job, const Accounts& accounts) const;
  [[nodiscard]] Verdict judge_by_host(JobId job, const Accounts& accounts) const;
  [[nodiscard]] Account unused_account(std::size_t quota) const {
    return {quota, {.amounts = std::vector<double>(quotas_[quota].limits.size())}};
  }
  // Calls `visit(host, extent, cores held)` for each covered host of the allocation, and returns their sum.
  template <class Visit>
  Extent for_each_host(JobId job, const Account& account, const Allocation& allocation, Visit visit) const;

  const State& state_;
  std::span<const Quota> quotas_;
  std::span<const SharedResource> resources_;
  mutable std::vector<WeekWindows::Span> windows_;  // The present state of each quota's window.
  std::vector<Reasons> reasons_;
  IdVector<RequestId, std::int32_t> fewest_hosts_;
  mutable std::map<std::pair<Name, std::string_view>, Rate> resource_rates_;  // By Request::resources and name.
  std::map<std::pair<std::size_t, std::vector<Name>>, Account> accounts_;     // By quota and its `per` fields' values.
  IdVector<OwnerId, std::map<Name, Accounts>> accounts_of_;
};

}  // namespace joulesim
