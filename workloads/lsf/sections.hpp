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

  // Null if it is missing, "-" or "()". What is never taken is left out.
  const Field* take(std::string_view key);
  void leave_out_the_rest(Draft& draft) const;
};

// Throws InputError for a section that is never closed.
std::vector<Item> items_in(const SiteText& text);

}  // namespace joulesim::lsf
