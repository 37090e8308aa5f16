// A whole-number function that changes at a finite set of keys, such as the cores in use over time.
//
// The changes are kept in sorted blocks. Each block knows its net change and its extremes, so a search passes over a
// block in one step, and an update touches one block.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace joulesim {

template <class Key>
class StepFunction {
 public:
  struct Step {
    Key at;
    std::int64_t change = 0;
  };

 private:
  struct Block {
    Key last;
    std::int64_t change = 0;
    // The extremes after each of the block's steps, relative to the value before the block.
    mutable std::int64_t lowest = 0;
    mutable std::int64_t highest = 0;
    mutable bool has_extremes = false;
    std::vector<Step> steps;
  };

 public:
  // Moves forward along the function, which must not change meanwhile.
  class Cursor {
   public:
    Cursor(const StepFunction& function, const Key& from)
        : block_(function.blocks_.data()), end_(block_ + function.blocks_.size()), value_(function.base_) {
      move_to(from);
    }

    [[nodiscard]] const Key& at() const { return at_; }
    [[nodiscard]] std::int64_t value() const { return value_; }
    // The first step after at(), or null.
    [[nodiscard]] const Step* next_step() const { return block_ != end_ ? &block_->steps[step_] : nullptr; }

    void move_to(const Key& key) {
      at_ = key;
      while (block_ != end_) {
        if (step_ == 0 && block_->last <= key) {
          value_ += (block_++)->change;
        } else if (block_->steps[step_].at <= key) {
          take_step();
        } else {
          break;
        }
      }
    }

    // Each of these moves to the first key from at() on, and before `bound`, at which the value is as named. If there
    // is none, it returns false, and only move_to() with `bound` or a later key may follow. at() itself always counts.
    bool seek_above(std::int64_t level, const Key& bound) {
      return seek(bound, [level](std::int64_t /*lowest*/, std::int64_t highest) { return highest > level; });
    }
    bool seek_at_most(std::int64_t level, const Key& bound) {
      return seek(bound, [level](std::int64_t lowest, std::int64_t /*highest*/) { return lowest <= level; });
    }

   private:
    void take_step() {
      value_ += block_->steps[step_].change;
      if (++step_ < block_->steps.size()) return;
      ++block_;
      step_ = 0;
    }

    template <class Reaches>
    bool seek(const Key& bound, Reaches reaches) {
      if (reaches(value_, value_)) return true;
      while (block_ != end_) {
        if (step_ == 0 && block_ + 1 != end_ && block_->last < bound) {
          if (!block_->has_extremes) find_extremes(*block_);
          if (!reaches(value_ + block_->lowest, value_ + block_->highest)) {
            value_ += (block_++)->change;
            continue;
          }
        }
        if (!(block_->steps[step_].at < bound)) return false;
        at_ = block_->steps[step_].at;
        take_step();
        if (reaches(value_, value_)) return true;
      }
      return false;
    }

    const Block* block_;
    const Block* end_;
    std::size_t step_ = 0;
    Key at_;
    std::int64_t value_;
  };

  [[nodiscard]] std::int64_t at(const Key& key) const { return Cursor(*this, key).value(); }
  // The key of the last step, or `otherwise` if the function is constant.
  [[nodiscard]] Key last_step(const Key& otherwise) const { return blocks_.empty() ? otherwise : blocks_.back().last; }

  void add_everywhere(std::int64_t change) { base_ += change; }

  // Adds `change` at `key` and at all later keys.
  void add_from(const Key& key, std::int64_t change) {
    if (change == 0) return;
    if (blocks_.empty()) blocks_.push_back({.last = key, .steps = std::move(spare_)});
    const auto block =
        std::partition_point(blocks_.begin(), blocks_.end() - 1, [&](const Block& any) { return any.last < key; });
    std::vector<Step>& steps = block->steps;
    const auto step = std::ranges::partition_point(steps, [&](const Step& any) { return any.at < key; });
    block->change += change;
    block->has_extremes = false;
    if (step == steps.end() || key < step->at) {
      steps.insert(step, {key, change});
    } else if (step->change + change == 0) {
      steps.erase(step);
    } else {
      step->change += change;
    }
    if (steps.empty()) {
      spare_ = std::move(steps);
      blocks_.erase(block);
      return;
    }
    block->last = steps.back().at;
    if (steps.size() >= std::max(least_steps_to_split, blocks_.size())) split(block);
  }

 private:
  // Blocks also grow with their number, so that a search and an update both take about the square root of all steps.
  static constexpr std::size_t least_steps_to_split = 64;

  static void find_extremes(const Block& block) {
    std::int64_t value = 0;
    block.lowest = block.highest = block.steps.front().change;
    for (const Step& step : block.steps) {
      value += step.change;
      block.lowest = std::min(block.lowest, value);
      block.highest = std::max(block.highest, value);
    }
    block.has_extremes = true;
  }

  void split(std::vector<Block>::iterator block) {
    const std::size_t half = block->steps.size() / 2;
    Block upper{.last = block->last,
                .steps = {block->steps.begin() + static_cast<std::ptrdiff_t>(half), block->steps.end()}};
    for (const Step& step : upper.steps) upper.change += step.change;
    block->steps.resize(half);
    block->change -= upper.change;
    block->last = block->steps.back().at;
    blocks_.insert(block + 1, std::move(upper));
  }

  std::int64_t base_ = 0;
  std::vector<Block> blocks_;  // None is empty.
  std::vector<Step> spare_;    // The storage of an emptied block, kept to save an allocation.
};

}  // namespace joulesim
