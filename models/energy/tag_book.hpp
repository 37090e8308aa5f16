// The energy tags that exist at one instant of a run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/energy/tag.hpp"
#include "models/job.hpp"

namespace joulesim {

// A seeded error in predictions. It depends on the tag and the frequency, and not on the schedule.
struct PredictionError {
  double spread = 0;  // The standard deviation of its logarithm, in time and in power alike.
  std::uint64_t seed = 0;
};

class TagBook {
 public:
  TagBook() = default;  // For a run without tags.
  TagBook(const Cluster& cluster, const JobList& jobs, std::vector<EnergyTag> given, PredictionError error);

  [[nodiscard]] bool exists(TagId tag) const { return entry(tag) != nullptr; }
  // Null unless the run started with it.
  [[nodiscard]] const EnergyTag* given(TagId tag) const;
  // Null unless the tag exists and offers a choice on that pool. Once there, it never changes.
  [[nodiscard]] const Curve* belief(TagId tag, PoolId pool) const;
  // What a predictor would make of the true rows.
  [[nodiscard]] std::vector<Prediction> predict(TagId tag, std::vector<Prediction> truth, Frequency measured_at) const;

  void create(TagId tag, std::int64_t job_id, Frequency measured_at, std::vector<Prediction> truth);

  // The given ones first.
  [[nodiscard]] const std::vector<EnergyTag>& all() const { return tags_; }
  [[nodiscard]] std::size_t given_count() const { return given_count_; }

 private:
  struct Entry {
    std::size_t place = 0;  // In tags_.
    IdVector<PoolId, std::optional<Curve>> beliefs;
  };

  [[nodiscard]] const Entry* entry(TagId tag) const {
    return tag.value < entries_.size() && entries_[tag] ? &*entries_[tag] : nullptr;
  }
  void believe(TagId tag, std::size_t place, const std::vector<Prediction>& rows);

  const Cluster* cluster_ = nullptr;
  const JobList* jobs_ = nullptr;
  std::vector<EnergyTag> tags_;
  std::size_t given_count_ = 0;
  PredictionError error_;
  IdVector<TagId, std::optional<Entry>> entries_;
};

}  // namespace joulesim
