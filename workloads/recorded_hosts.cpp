#include "workloads/recorded_hosts.hpp"

#include <algorithm>

#include "text/host_list.hpp"
#include "text/limits.hpp"
#include "text/parse.hpp"

namespace joulesim {

std::string_view HostListWriter::text() {
  std::ranges::sort(shares_);
  std::size_t kept = 0;
  for (const auto& share : shares_) {
    if (kept > 0 && shares_[kept - 1].first == share.first) {
      shares_[kept - 1].second += share.second;
    } else {
      shares_[kept++] = share;
    }
  }
  shares_.resize(kept);
  text_.clear();
  for (const auto& [host, slots] : shares_) {
    text_.append(text_.empty() ? "" : ",").append(host);
    if (kept > 1) text_.append("*").append(std::to_string(slots));  // One host has all the slots.
  }
  return text_;
}

bool HostListWriter::is_even() const {
  return std::ranges::all_of(shares_, [&](const auto& share) { return share.second == shares_.front().second; });
}

const RecordedHosts::List& RecordedHosts::of(JobId job) {
  static const List none;
  const Name text = workload_.host_list(job);
  if (text == Name{}) return none;
  constexpr std::int64_t for_each_job = 200;
  budget_used_ -= for_each_job;
  const std::int64_t left = 5 * most_named_hosts - budget_used_;
  auto known = lists_.find(text.value);
  if (known == lists_.end()) known = lists_.emplace(text.value, expand(workload_.jobs.names[text], left)).first;
  const auto size = std::ssize(known->second.shares);
  has_left_out_some_ = has_left_out_some_ || size > left;
  if (size > left) return none;
  budget_used_ += size;
  return known->second;
}

RecordedHosts::List RecordedHosts::expand(std::string_view text, std::int64_t most) {
  List list;
  for (std::string_view item : split_host_list(text, ", ;")) {
    list.is_complete = list.is_complete && item != "...";
    const std::string_view hosts = take_until(item, "*");
    if (hosts == "..." || hosts.empty()) continue;
    const std::int64_t count = count_host_list(hosts);
    // Distinct names cost far more than further uses of known ones.
    if (count + std::ssize(list.shares) > std::min(most, most_named_hosts) ||
        count + std::ssize(names_) > 2 * most_named_hosts) {
      has_left_out_some_ = true;
      return {};
    }
    const auto slots =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(parse_integer(item).value_or(0), 0, most_cores_in_a_job));
    for (std::string& name : expand_host_list(hosts, most_named_hosts).value_or(std::vector{std::string(hosts)})) {
      const auto [place, is_new] = places_.try_emplace(name, names_.size());
      if (is_new) names_.push_back(std::move(name));
      list.shares.push_back({place->second, slots});
    }
  }
  return list;
}

std::int32_t RecordedHosts::likely_slots(JobId job, const List& list, const Share& share) const {
  if (share.slots > 0 || !list.is_complete) return share.slots;
  return workload_.jobs.request(job).cores / static_cast<std::int32_t>(list.shares.size());
}

std::int32_t RecordedHosts::least_slots(JobId job, const List& list, const Share& share) const {
  return share.slots > 0 || list.shares.size() == 1 ? std::max(1, likely_slots(job, list, share)) : 1;
}

std::vector<InitialState::HostShare> RecordedHostIds::of(JobId job) {
  std::vector<InitialState::HostShare> hosts;
  for (const auto& [place, slots] : recorded_.of(job).shares) {
    if (ids_.empty()) {
      for (const HostId host : cluster_.hosts()) ids_.emplace(cluster_.host_name(host), host);
      for (const HostId host : cluster_.hosts()) ids_.emplace(short_host_name(cluster_.host_name(host)), host);
    }
    auto id = ids_.find(recorded_.names()[place]);
    if (id == ids_.end()) id = ids_.find(short_host_name(recorded_.names()[place]));
    if (id == ids_.end()) return {};
    hosts.push_back({id->second, slots});
  }
  return hosts;
}

}  // namespace joulesim
