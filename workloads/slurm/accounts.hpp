// Slurm's tree of accounts and users, merged from all listings that tell of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/slurm/site.hpp"

namespace joulesim::slurm {

struct Association {
  std::string account;
  std::string user;  // Empty for the account itself.
  std::string partition;
  KeyValues values;
};

class Accounts {
 public:
  // Keeps the associations of the site's own cluster.
  Accounts(const Site& site, Draft& draft);

  // The account that an association is in: for a user its own, and for an account its parent. Null for the root.
  [[nodiscard]] const Association* parent_of(const Association& association) const;
  // The accounts from the association's parent up to the root, or fewer if they form a cycle.
  [[nodiscard]] std::vector<const Association*> ancestors_of(const Association& association) const;

  std::vector<Association> all;

 private:
  Association& at(const std::string& account, const std::string& user, const std::string& partition);

  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places_;
};

void write_limits(Site& site, Accounts& accounts, Draft& draft);

}  // namespace joulesim::slurm
