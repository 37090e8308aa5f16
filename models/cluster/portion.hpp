// An amount of one host: what it has free, or what a job holds there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "models/binding/parts.hpp"
#include "models/units.hpp"

namespace joulesim {

// Counts alone. `gpus` are whole ones.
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

// The counts and, in a cluster that binds jobs, the parts behind them. Copies share those until one changes.
class Portion : public Resources {
 public:
  Portion() = default;
  explicit Portion(const Resources& counts) : Resources(counts) {}
  Portion(const Resources& counts, Parts parts)
      : Resources(counts), parts_(std::make_shared<Parts>(std::move(parts))) {}

  [[nodiscard]] const Resources& counts() const { return *this; }
  // Null where counts are all that is kept.
  [[nodiscard]] const Parts* parts() const { return parts_.get(); }

  bool operator==(const Portion& other) const {
    return counts() == other.counts() &&
           (parts_ == other.parts_ || (parts_ && other.parts_ && *parts_ == *other.parts_));
  }

  // These are for what is free, and take what a job holds.
  [[nodiscard]] bool holds(const Portion& job) const { return hold(job) && (!parts_ || parts_->holds(*job.parts_)); }

  Portion& operator-=(const Portion& job) {
    Resources::operator=(counts() - job.counts());
    if (parts_) change(&Parts::take, job);
    return *this;
  }

  Portion& operator+=(const Portion& job) {
    Resources::operator=(counts() + job.counts());
    if (parts_) change(&Parts::give_back, job);
    return *this;
  }

  // To what is free in both.
  void lower_to(const Portion& other) {
    Resources::operator=(least_of(counts(), other.counts()));
    if (parts_ && parts_ != other.parts_) lower_parts_to(other);
  }

 private:
  void change(void (Parts::*edit)(const Parts&), const Portion& other);
  void lower_parts_to(const Portion& other);

  std::shared_ptr<Parts> parts_;
};

}  // namespace joulesim
