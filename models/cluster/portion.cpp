#include "models/cluster/portion.hpp"

#include <numeric>

namespace joulesim {

void Portion::change(void (Parts::*edit)(const Parts&), const Portion& other) {
  if (parts_.use_count() > 1) parts_ = std::make_shared<Parts>(*parts_);
  (*parts_.*edit)(*other.parts_);
  gpus = parts_->whole_gpus();
}

// Four cores now and four others later are none that stay free.
void Portion::lower_parts_to(const Portion& other) {
  change(&Parts::lower_to, other);
  cores = parts_->cores.count();
  if (!parts_->memory.empty()) memory = std::accumulate(parts_->memory.begin(), parts_->memory.end(), Bytes{});
}

}  // namespace joulesim
