// An amount of one host's resources: either what the host has free, or what a job holds there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "base/units.hpp"
#include "models/binding/bound_devices.hpp"

namespace joulesim {

// Resource counts, without the identity of any device. `gpus` counts only whole GPUs.
struct Resources {
  std::int32_t cores = 0;
  std::int32_t gpus = 0;
  Bytes memory;

  bool operator==(const Resources&) const = default;
  [[nodiscard]] bool hold(const Resources& other) const {
    return other.cores <= cores && other.gpus <= gpus && other.memory <= memory;
  }
  friend Resources least_of(const Resources& a, const Resources& b) {
    return {std::min(a.cores, b.cores), std::min(a.gpus, b.gpus), std::min(a.memory, b.memory)};
  }
  friend Resources most_of(const Resources& a, const Resources& b) {
    return {std::max(a.cores, b.cores), std::max(a.gpus, b.gpus), std::max(a.memory, b.memory)};
  }
  Resources operator+(const Resources& other) const {
    return {cores + other.cores, gpus + other.gpus, memory + other.memory};
  }
  Resources operator-(const Resources& other) const {
    return {cores - other.cores, gpus - other.gpus, memory - other.memory};
  }
};

// Resource counts and, if the cluster binds jobs, the specific devices. The devices are shared copy-on-write.
class HostResources : public Resources {
 public:
  HostResources() = default;
  explicit HostResources(const Resources& counts) : Resources(counts) {}
  HostResources(const Resources& counts, BoundDevices devices)
      : Resources(counts), devices_(std::make_shared<BoundDevices>(std::move(devices))) {}

  [[nodiscard]] const Resources& counts() const { return *this; }
  // Null if only counts are tracked, as in a cluster that does not bind jobs.
  [[nodiscard]] const BoundDevices* devices() const { return devices_.get(); }

  bool operator==(const HostResources& other) const {
    return counts() == other.counts() &&
           (devices_ == other.devices_ || (devices_ && other.devices_ && *devices_ == *other.devices_));
  }

  // In holds(), -= and +=, *this is a host's free resources, and `job` is what a job holds or would hold there.
  [[nodiscard]] bool holds(const HostResources& job) const {
    return hold(job) && (!devices_ || devices_->holds(*job.devices_));
  }

  HostResources& operator-=(const HostResources& job) {
    Resources::operator=(counts() - job.counts());
    if (devices_) change(&BoundDevices::take, job);
    return *this;
  }

  HostResources& operator+=(const HostResources& job) {
    Resources::operator=(counts() + job.counts());
    if (devices_) change(&BoundDevices::give_back, job);
    return *this;
  }

  // Reduces *this to the resources that are free in both *this and `other`.
  void lower_to(const HostResources& other) {
    Resources::operator=(least_of(counts(), other.counts()));
    if (devices_ && devices_ != other.devices_) lower_devices_to(other);
  }

 private:
  void change(void (BoundDevices::*edit)(const BoundDevices&), const HostResources& other);
  void lower_devices_to(const HostResources& other);

  std::shared_ptr<BoundDevices> devices_;
};

}  // namespace joulesim
