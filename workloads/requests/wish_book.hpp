// Turns jobs' request strings into Wishes, once for each way in which they are written.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "workloads/job_draft.hpp"
#include "workloads/requests/parsers.hpp"

namespace joulesim {

class WishBook {
 public:
  struct Entry {
    const Wishes* wishes = nullptr;
    std::optional<GpuRequest> gpu;

    void apply_to(Request& request) const;
  };

  // New ones are added to `wishes`.
  const Entry& find(const RequestStrings& strings, std::deque<Wishes>& wishes);

 private:
  std::unordered_map<std::string, Entry> entries_;
  std::string key_;
};

}  // namespace joulesim
