#include "models/binding/bound_devices.hpp"

#include <algorithm>

namespace joulesim {

bool BoundDevices::holds(const BoundDevices& job) const {
  for (std::size_t node = 0; node < job.memory.size(); ++node) {
    if (job.memory[node] > memory[node]) return false;
  }
  for (std::size_t gpu = 0; gpu < job.gpus.size(); ++gpu) {
    if (!gpus[gpu].holds(job.gpus[gpu])) return false;
  }
  return cores.has_all(job.cores);
}

std::int32_t BoundDevices::whole_gpus() const {
  return static_cast<std::int32_t>(std::ranges::count_if(gpus, &GpuShare::is_whole));
}

void BoundDevices::take(const BoundDevices& job) {
  cores.remove(job.cores);
  for (std::size_t node = 0; node < job.memory.size(); ++node) memory[node] -= job.memory[node];
  for (std::size_t gpu = 0; gpu < job.gpus.size(); ++gpu) {
    gpus[gpu].seats -= job.gpus[gpu].seats;
    gpus[gpu].slices &= static_cast<MigSlices>(~job.gpus[gpu].slices);
    gpus[gpu].memory -= job.gpus[gpu].memory;
  }
}

void BoundDevices::give_back(const BoundDevices& job) {
  cores.add(job.cores);
  for (std::size_t node = 0; node < job.memory.size(); ++node) memory[node] += job.memory[node];
  for (std::size_t gpu = 0; gpu < job.gpus.size(); ++gpu) {
    gpus[gpu].seats += job.gpus[gpu].seats;
    gpus[gpu].slices |= job.gpus[gpu].slices;
    gpus[gpu].memory += job.gpus[gpu].memory;
  }
}

void BoundDevices::lower_to(const BoundDevices& other) {
  cores.keep_only(other.cores);
  for (std::size_t node = 0; node < memory.size(); ++node) memory[node] = std::min(memory[node], other.memory[node]);
  for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    gpus[gpu].seats = std::min(gpus[gpu].seats, other.gpus[gpu].seats);
    gpus[gpu].slices &= other.gpus[gpu].slices;
    gpus[gpu].memory = std::min(gpus[gpu].memory, other.gpus[gpu].memory);
  }
}

}  // namespace joulesim
