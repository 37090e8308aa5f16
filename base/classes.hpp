// Sorts things with ids into classes of equals.
#pragma once

#include <cstdint>
#include <map>

#include "base/ids.hpp"

namespace joulesim {

// Numbers the classes from 0. Two ids get the same number if `key_of` gives them equal keys.
template <class IdType, class KeyOf>
IdVector<IdType, std::uint32_t> classes_of(IdRange<IdType> ids, KeyOf key_of) {
  std::map<decltype(key_of(ids.first)), std::uint32_t> numbers;
  IdVector<IdType, std::uint32_t> classes;
  for (const IdType id : ids) classes.add(numbers.try_emplace(key_of(id), numbers.size()).first->second);
  return classes;
}

}  // namespace joulesim
