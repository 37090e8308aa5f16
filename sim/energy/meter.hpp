// Integrates the cluster's power and load into time bins, and records peak power and long periods without any job.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/records.hpp"

namespace joulesim {

// More bins than this, of a width that the user chose, is an input error.
inline constexpr std::int64_t most_chosen_bins = 10'000'000;

class Meter {
 public:
  struct Reading {
    Watts power;
    std::int64_t cores_busy = 0;
    std::int64_t jobs_running = 0;
    std::int64_t jobs_pending = 0;
    std::int64_t hosts_awake = 0;
    std::int64_t hosts_asleep = 0;
    Watts cloud_power;  // This and the next are the cloud hosts' part of `power` and `cores_busy`.
    std::int64_t cloud_cores_busy = 0;

    [[nodiscard]] Watts site_power() const { return std::max(Watts{}, power - cloud_power); }
  };

  // Bins start at multiples of their width. Without `width`, they start one second wide and merge as time passes.
  Meter(Time start, std::optional<Duration> width);

  [[nodiscard]] Time now() const { return now_; }
  // Advances to `time`, which must be after now(). `reading` applies to the whole interval.
  void advance(Time time, const Reading& reading);
  void finish(Records& records);

 private:
  // Each field is an integral over the bin, in value x microseconds.
  struct Bin {
    double power = 0;
    double cores_busy = 0;
    double jobs_running = 0;
    double jobs_pending = 0;
    double hosts_awake = 0;
    double hosts_asleep = 0;
    double cloud_power = 0;
    double cloud_cores_busy = 0;
  };

  [[nodiscard]] Time bin_start(std::size_t bin) const;
  void make_room_until(Time time);
  void merge_bins();
  void follow_gap(Time time, const Reading& reading);

  Time start_;
  Time now_;
  bool fixed_width_;
  Duration width_;
  std::vector<Bin> bins_;
  Time bin_end_;  // The end of the last bin.
  Watts peak_;
  std::optional<Gap> open_gap_;
  std::vector<Gap> gaps_;
};

}  // namespace joulesim
