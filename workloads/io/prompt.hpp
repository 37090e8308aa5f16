// Recognizes the shell prompts that come along when a command's output is copied from a terminal.
#pragma once

#include <algorithm>
#include <string_view>

#include "text/strings.hpp"

namespace joulesim {

// As in "$ qhost", "[ada@login ~]$ bhosts -w" or "root@head:~#".
inline bool is_prompt(std::string_view line) {
  constexpr std::string_view commands =
      "bhosts bmgroup bparams bqueues bugroup busers cat diagnose lshosts mdiag pbsnodes qacct qconf qhost sacct "
      "sacctmgr "
      "scontrol sge_share_mon ssh sshare sudo";
  const std::string_view whole = line = trim(line);
  const std::string_view before = take_until(line, "$#%>");
  if (line.data() == before.data() + before.size() || before.find_first_of("=|<") != std::string_view::npos)
    return false;
  if (line.empty())
    return before.find('@') != std::string_view::npos || before.find_first_of(" \t") == std::string_view::npos;
  const std::size_t words = split(before, " \t").size();
  // The # starts a comment in "FSDEPTH 7 # diagnose -f shows them", but ends a prompt in "(base) head:/etc # qhost".
  const bool is_comment = whole[before.size()] == '#' && words > 1 && trim(before) != before &&
                          before.find_first_of("@~/)]") == std::string_view::npos;
  line = trim(line);
  return !is_comment && words <= 3 && std::ranges::count(split(commands, " "), take_until(line, " ")) > 0;
}

}  // namespace joulesim
