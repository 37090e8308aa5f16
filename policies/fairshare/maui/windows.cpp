#include "policies/fairshare/maui/windows.hpp"

#include <algorithm>
#include <numeric>

#include "models/bins.hpp"

namespace joulesim::maui {

WindowAccount::WindowAccount(const WindowSettings& settings, Time now, const std::vector<double>* percentages)
    : WindowAccount(settings) {
  at(now);
  for (std::size_t window = 0; window < std::min(windows_.size(), settings.past.size()); ++window) {
    if (percentages != nullptr && window == percentages->size()) break;
    windows_[window] = settings.past[window] * (percentages != nullptr ? (*percentages)[window] / 100 : 1);
  }
}

WindowAccount::WindowAccount(const WindowSettings& settings, Time now, const CredentialSettings& kind,
                             std::string_view name)
    : WindowAccount(settings) {
  if (const auto own = kind.past.find(name); own != kind.past.end()) *this = {settings, now, &own->second};
}

const std::vector<double>& WindowAccount::at(Time now) {
  const Duration interval = settings_->interval;
  if (now >= window_end_) {
    windows_.front() += growth_ * to_seconds(window_end_ - since_);
    const auto passed = std::min<std::ptrdiff_t>((now - window_end_) / interval + 1, std::ssize(windows_));
    std::ranges::rotate(windows_, windows_.end() - passed);
    std::fill_n(windows_.begin(), passed, growth_ * to_seconds(interval));
    windows_.front() = 0;
    since_ = round_down(now, interval);
    window_end_ = since_ + interval;
  }
  windows_.front() += growth_ * to_seconds(now - since_);
  since_ = now;
  return windows_;
}

void WindowAccount::change(double growth, int sign, Time now) {
  at(now);
  jobs_ += sign;
  growth_ = jobs_ == 0 ? 0 : growth_ + growth * sign;
}

void WindowAccount::add_past(double growth, Time from, Time to, Time now) {
  at(now);
  Time end = window_end_;
  for (double& window : windows_) {
    const Time begin = end - settings_->interval;
    window += growth * to_seconds(std::max(Duration{}, std::min(to, end) - std::max(from, begin)));
    if (begin <= from) break;
    end = begin;
  }
}

WindowRules::WindowRules(const WindowSettings& settings, const Cluster& cluster)
    : settings_(settings), weights_(settings.depth, 1) {
  for (std::size_t window = 1; window < weights_.size(); ++window)
    weights_[window] = weights_[window - 1] * settings.decay;
  const double memory = bytes_of_memory(cluster);
  if (memory > 0) cores_for_a_byte_ = static_cast<double>(cluster.cores()) / memory;
}

Charge WindowRules::charge() const {
  constexpr std::array charges{Charge::held_time, Charge::held_time, Charge::cpu_time, Charge::energy};
  return charges[static_cast<std::size_t>(settings_.measure)];
}

// A job's processor equivalent is its largest part of any resource, in processors.
double WindowRules::growth(const UsageRate& draw) const {
  if (settings_.measure != WindowSettings::Measure::equivalent) return draw.of(charge());
  return std::max(draw.cores_held, static_cast<double>(draw.memory.value) * cores_for_a_byte_);
}

double WindowRules::weighted(const std::vector<double>& windows) const {
  return std::inner_product(weights_.begin(), weights_.end(), windows.begin(), 0.0);
}

double WindowRules::percent(const std::vector<double>& part, const std::vector<double>& whole) const {
  double sum = 0;
  double base = 0;
  for (std::size_t window = 0; window < weights_.size(); ++window) {
    if (whole[window] == 0) continue;
    const double scale = settings_.averages_usage ? 1 : whole[window];
    sum += weights_[window] * part[window] / scale;
    base += weights_[window] * whole[window] / scale;
  }
  return base > 0 ? 100 * sum / base : 0;
}

}  // namespace joulesim::maui
