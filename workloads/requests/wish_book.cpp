#include "workloads/requests/wish_book.hpp"

#include <utility>

namespace joulesim {

// A count that the job has comes before `num`: LSF records what was in force, and a script only what was first asked.
void WishBook::Entry::apply_to(Request& request) const {
  request.wishes = wishes;
  if (!gpu || request.gpus > 0) return;
  request.gpus = gpu->count.value_or(1);
  request.gpus_per_core = gpu->per_task;
}

const WishBook::Entry& WishBook::find(const RequestStrings& strings, std::deque<Wishes>& wishes) {
  key_.clear();
  for (const std::string_view text : {strings.affinity, strings.binding, strings.application_gpu, strings.gpu}) {
    key_.append(text).push_back('\0');
  }
  if (const auto known = entries_.find(key_); known != entries_.end()) return known->second;
  Entry entry;
  for (const std::string_view text : {strings.application_gpu, strings.gpu}) {
    if (!text.empty()) entry.gpu = parse_gpu(text, entry.gpu.value_or(GpuRequest{}));
  }
  Wishes own;
  if (!strings.affinity.empty()) own.affinity = parse_affinity(strings.affinity).affinity;
  if (!strings.binding.empty()) own.pattern = parse_binding(strings.binding);
  if (entry.gpu) own.gpu = entry.gpu->wish;
  entry.wishes = &wishes.emplace_back(std::move(own));
  return entries_[key_] = std::move(entry);
}

}  // namespace joulesim
