// The tag database: one SQLite file. docs/energy-tags.md describes its tables.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "models/energy/tag.hpp"

namespace joulesim {

inline constexpr std::int64_t tag_database_version = 1;

// Each change is one transaction. Any failure is an InputError, and leaves the file as it was.
class TagDatabase {
 public:
  explicit TagDatabase(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool exists() const;

  // Oldest first. None if the file does not exist.
  [[nodiscard]] std::vector<EnergyTag> read() const;
  // Throws now what a change would throw later, and changes nothing.
  void check_writable() const;

  // These create the file and its folder if need be. add() keeps a tag that is already there.
  void add(std::span<const EnergyTag> tags) const { write(tags, false); }
  void replace(std::span<const EnergyTag> tags) const { write(tags, true); }

  // Removes and returns those of all tags that `choose` picks. It may throw, to remove none.
  [[nodiscard]] std::vector<EnergyTag> remove(
      const std::function<std::vector<EnergyTag>(std::vector<EnergyTag>)>& choose) const;

 private:
  void write(std::span<const EnergyTag> tags, bool overwrite) const;

  std::string path_;
};

}  // namespace joulesim
