#include "models/cluster/host_resources.hpp"

#include <numeric>

namespace joulesim {

void HostResources::change(void (BoundDevices::*edit)(const BoundDevices&), const HostResources& other) {
  if (devices_.use_count() > 1) devices_ = std::make_shared<BoundDevices>(*devices_);
  (*devices_.*edit)(*other.devices_);
  gpus = devices_->whole_gpus();
}

// Recounts after intersecting: if four cores are free now and four different cores later, no core stays free.
void HostResources::lower_devices_to(const HostResources& other) {
  change(&BoundDevices::lower_to, other);
  cores = devices_->cores.count();
  if (!devices_->memory.empty()) memory = std::accumulate(devices_->memory.begin(), devices_->memory.end(), Bytes{});
}

}  // namespace joulesim
