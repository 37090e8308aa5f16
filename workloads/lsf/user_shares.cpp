#include "workloads/lsf/user_shares.hpp"

#include <algorithm>

#include "models/text/parse.hpp"

namespace joulesim::lsf {
namespace {

constexpr int deepest = 8;  // Groups might contain each other.

// The members of a group without shares of its own are one account to LSF. Equal shares come nearest.
void spell_out_members(std::string_view name, const Draft::UserGroup& group, const Draft& draft, Setting& children) {
  const Setting* each = children.find("default");
  const Setting usual = each != nullptr ? *each : scalar("1");
  const bool covers_the_rest = each != nullptr || children.members().empty() || children.find("others") != nullptr;
  if (!users_in(name, draft).empty()) {  // In a scenario, these would take in users from outside the group.
    children.erase("default");
    children.erase("others");
  }
  if (!covers_the_rest) return;
  for (const std::string& member : group.members) {
    if (children.find(member) != nullptr) continue;
    for (const std::string& user : users_in(member, draft)) children.set(user, usual);
  }
}

}  // namespace

std::vector<std::string> users_in(std::string_view list, const Draft& draft, int depth) {
  std::vector<std::string> users;
  std::vector<std::string> barred;
  for (std::string_view name : split(list, " \t()")) {
    if (name == "all") return {};
    auto& chosen = name.starts_with('~') ? barred : users;
    name.remove_prefix(name.starts_with('~') ? 1 : 0);
    name = take_until(name, "@/");
    const auto group = draft.user_groups.find(name);
    if (group == draft.user_groups.end()) chosen.emplace_back(name);
    if (group == draft.user_groups.end() || depth == deepest) continue;
    for (const std::string& member : group->second.members) {
      const std::vector<std::string> more = users_in(member, draft, depth + 1);
      if (more.empty() && member == "all") return {};
      chosen.insert(chosen.end(), more.begin(), more.end());
    }
  }
  std::erase_if(users, [&](const std::string& user) { return std::ranges::count(barred, user) > 0; });
  return users;
}

Setting share_tree_of(std::string_view shares, const Draft& draft, int depth) {
  Setting tree;
  for (std::string_view pair : split(shares, "[]")) {
    const std::string_view name = trim(take_until(pair, ","));
    if (!parse_number(trim(pair))) continue;
    const Setting amount = scalar(trim(pair));
    const auto group = draft.user_groups.find(name);
    if (name.ends_with('@')) {  // Each of its members has so many.
      for (const std::string& user : users_in(name, draft)) tree.set(user, amount);
    } else if (group == draft.user_groups.end() || depth == deepest) {
      tree.set(name, amount);
    } else {
      Setting children = share_tree_of(group->second.shares, draft, depth + 1);
      spell_out_members(name, group->second, draft, children);
      Setting& node = tree.set(name, {});
      node.set("shares", amount);
      if (!children.members().empty()) node.set("children", std::move(children));
    }
  }
  return tree;
}

}  // namespace joulesim::lsf
