// Replaces names with numbered pseudonyms, such as "user7".
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace joulesim {

class Pseudonyms {
 public:
  // Numbers the names of each kind in order of first appearance. An empty name stays empty.
  std::string of(std::string_view kind, std::string_view name) {
    if (name.empty()) return {};
    auto& numbers = numbers_[std::string(kind)];
    return std::string(kind) + std::to_string(numbers.try_emplace(std::string(name), numbers.size() + 1).first->second);
  }

 private:
  std::map<std::string, std::map<std::string, std::size_t>> numbers_;
};

}  // namespace joulesim
