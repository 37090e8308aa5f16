#include "models/names.hpp"

#include <tsl/robin_map.h>

#include <deque>
#include <string>

#include "models/text/strings.hpp"

namespace joulesim {

struct Names::Store {
  std::deque<std::string> strings;  // A deque never moves them, so views stay valid.
  tsl::robin_map<std::string_view, Name> index;
};

Names::Names() : store_(std::make_unique<Store>()), texts_(1) {}
Names::Names(Names&&) noexcept = default;
Names& Names::operator=(Names&&) noexcept = default;
Names::~Names() = default;

Name Names::find_or_add(std::string_view bytes) {
  if (const auto found = store_->index.find(bytes); found != store_->index.end()) return found->second;
  const std::string_view kept = store_->strings.emplace_back(bytes);
  const std::string text = to_utf8(bytes);
  const Name name = text == bytes ? texts_.add(kept) : intern(text);
  store_->index.emplace(kept, name);
  return name;
}

}  // namespace joulesim
