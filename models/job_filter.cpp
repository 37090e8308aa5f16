#include "models/job_filter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/strings.hpp"

namespace joulesim {
namespace {

bool is_exception(const std::string& glob) { return glob.size() > 1 && glob.front() == '!'; }

}  // namespace

OwnerPatterns::OwnerPatterns(const Setting& table) {
  for (const auto& [key, field] :
       {std::pair{"queues", &Owner::queue}, std::pair{"users", &Owner::user}, std::pair{"groups", &Owner::group},
        std::pair{"projects", &Owner::project}, std::pair{"accounts", &Owner::account}, std::pair{"qos", &Owner::qos},
        std::pair{"pes", &Owner::pe}}) {
    const Setting* globs = table.find(key);
    if (globs == nullptr) continue;
    Condition& condition = conditions_.emplace_back(Condition{field, globs->path(), globs->origin().command_line});
    for (const Setting& item : globs->items()) condition.globs.push_back(item.as_text());
  }
}

bool OwnerPatterns::match(const Owner& owner, const Names& names) const {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    const std::string_view name = names[owner.*condition.field];
    const auto includes = [&](const std::string& glob) { return !is_exception(glob) && matches_glob(glob, name); };
    const auto excludes = [&](const std::string& glob) {
      return is_exception(glob) && matches_glob(glob.substr(1), name);
    };
    const bool has_only_exceptions = !condition.globs.empty() && std::ranges::all_of(condition.globs, is_exception);
    return (has_only_exceptions || std::ranges::any_of(condition.globs, includes)) &&
           std::ranges::none_of(condition.globs, excludes);
  });
}

std::vector<Name Owner::*> OwnerPatterns::fields() const {
  std::vector<Name Owner::*> fields(conditions_.size());
  std::ranges::transform(conditions_, fields.begin(), &Condition::field);
  return fields;
}

void OwnerPatterns::review(const std::vector<Owner>& owners, const Names& names, Notes& notes) const {
  for (const Condition& condition : conditions_) {
    for (const std::string& glob : condition.globs) {
      if (is_exception(glob) || std::ranges::any_of(owners, [&](const Owner& owner) {
            return matches_glob(glob, names[owner.*condition.field]);
          }))
        continue;
      std::string text = fmt::format("{} has {}, which no job has.", condition.key, quote(glob));
      condition.is_from_command_line ? notes.warn(std::move(text)) : notes.warn_unused(std::move(text));
    }
  }
}

JobFilter::JobFilter(const Setting& table, const JobList& jobs, Notes& notes) : jobs_(jobs) {
  const OwnerPatterns patterns(table);
  patterns.review(jobs.owners, jobs.names, notes);
  for (const Owner& owner : jobs.owners) admitted_.add(patterns.match(owner, jobs.names) ? 1 : 0);
}

}  // namespace joulesim
