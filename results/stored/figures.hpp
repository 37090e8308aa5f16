// The values of metrics ("figures") by name, in order of insertion, which is normally the order of the summary.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

class Figures {
 public:
  struct Entry {
    std::string name;
    double value = 0;
  };

  [[nodiscard]] bool has(std::string_view name) const { return std::ranges::count(entries_, name, &Entry::name) > 0; }
  // Returns NaN if there is no value of that name.
  double operator[](std::string_view name) const {
    const auto found = std::ranges::find(entries_, name, &Entry::name);
    return found != entries_.end() ? found->value : std::numeric_limits<double>::quiet_NaN();
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  void set(std::string_view name, double value) {
    const auto found = std::ranges::find(entries_, name, &Entry::name);
    if (found != entries_.end()) {
      found->value = value;
    } else {
      entries_.push_back({std::string(name), value});
    }
  }
  void erase(std::string_view name) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; });
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace joulesim
