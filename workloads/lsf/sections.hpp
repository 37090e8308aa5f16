// The sections of LSF's configuration files, from "Begin NAME" to "End NAME".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim::lsf {

// A section of KEY = VALUE lines, or one row of a section that is a table.
class Item {
 public:
  struct Field {
    std::string key;  // In upper case, as LSF's manual has it.
    std::string value;
    SiteLine line;
    bool is_used = false;
  };

  std::string section;  // In lower case.
  std::vector<Field> fields;

  // Marks the field as used and returns it. Null if it is missing, or its value is empty, "-" or "()".
  const Field* take(std::string_view key);
  void leave_out_the_rest(Draft& draft) const;  // Reports the fields that were never taken to Draft::leave_out().
};

// Throws InputError for a section that is never closed.
std::vector<Item> items_in(const SiteText& text);

}  // namespace joulesim::lsf
