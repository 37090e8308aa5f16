#include "studies/scenario/applications.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "models/text/format.hpp"
#include "models/text/parse.hpp"
#include "models/text/strings.hpp"

namespace joulesim {
namespace {

constexpr double highest_beta = 2;  // Measured codes reach 1.3.

bool matches(const std::string& pattern, std::string_view text) {
  return pattern == text || fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

void read_activity(const Setting& value, Application& application) {
  application.recorded_activity = value.as_text() == "recorded";
  if (!application.recorded_activity && !parse_number(value.as_text())) {
    value.fail("cannot be " + quote(value.as_text()), R"(Give a number from 0 to 1, or "recorded".)");
  }
  if (!application.recorded_activity) application.activity = value.as_number(0, 1);
}

std::pair<const JobColumn*, std::string> read_request(const Setting& value, const TimeZone& zone) {
  const JobColumn* column = find_job_column(value.key());
  std::string text = value.as_text();
  try {
    JobDraft trial;
    column->apply(trial, {column->name, text, zone});
  } catch (const Damage&) {
    value.fail("cannot be " + quote(text), "Write it as in that column of a job table.");
  }
  return {column, std::move(text)};
}

}  // namespace

ApplicationRules::ApplicationRules(Setting& tables, TimeZone zone, Notes& notes) : zone_(std::move(zone)) {
  Setting& fallback = tables.with_default("default", Setting::Table{});
  fallback.allow_only({"beta", "activity", "request"});
  const Application typical;
  std::vector<std::string> assumed;
  for (const auto& [key, value] : {std::pair{"beta", typical.beta}, std::pair{"activity", typical.activity}}) {
    if (fallback.find(key) == nullptr) assumed.push_back(fmt::format("{} {}", key, value));
    fallback.with_default(key, value);
  }
  if (!assumed.empty()) {
    notes.assume(
        fmt::format("Jobs' response to frequency and load: {} ([applications.default]).", list_some(assumed, 2)));
  }
  add(fallback, typical);
  for (const Setting& table : tables.members()) {
    if (table.key() == "default") continue;
    table.allow_only({"match", "beta", "activity", "request"});
    add(table, applications_.front());
    rules_.back().match = read_match(table.require("match", R"({ name = "vasp*" })"));
  }
}

void ApplicationRules::add(const Setting& table, Application application) {
  application.name = table.key();
  if (const Setting* beta = table.find("beta")) application.beta = beta->as_number(0, highest_beta);
  if (const Setting* activity = table.find("activity")) read_activity(*activity, application);
  applications_.add(std::move(application));

  Rule& rule = rules_.emplace_back();
  if (const Setting* request = table.find("request")) {
    std::vector<std::string_view> keys;
    for (const JobColumn& column : job_columns()) {
      if (column.apply != nullptr && !column.required) keys.push_back(column.name);
    }
    request->allow_only(keys);
    for (const Setting& value : request->members()) rule.request.push_back(read_request(value, zone_));
  }
}

std::vector<ApplicationRules::Condition> ApplicationRules::read_match(const Setting& table) {
  constexpr std::array<std::string_view, 8> keys{"user",  "name",    "queue",      "project",
                                                 "group", "account", "department", "qos"};
  constexpr std::array fields{&JobDraft::user,  &JobDraft::name,    &JobDraft::queue,      &JobDraft::project,
                              &JobDraft::group, &JobDraft::account, &JobDraft::department, &JobDraft::qos};
  table.allow_only(keys);
  std::vector<Condition> conditions;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Setting* patterns = table.find(keys[i]);
    if (patterns == nullptr) continue;
    Condition& condition = conditions.emplace_back(Condition{fields[i]});
    for (const Setting& pattern : patterns->items()) condition.patterns.push_back(pattern.as_text());
  }
  return conditions;
}

void ApplicationRules::assign(JobDraft& job) const {
  const auto holds = [&](const Condition& condition) {
    return std::ranges::any_of(condition.patterns,
                               [&](const std::string& p) { return matches(p, job.*condition.field); });
  };
  const auto rule = std::find_if(rules_.begin() + 1, rules_.end(),
                                 [&](const Rule& candidate) { return std::ranges::all_of(candidate.match, holds); });
  job.recorded.application = ApplicationId{rule == rules_.end() ? 0 : static_cast<std::size_t>(rule - rules_.begin())};
  for (const auto& [column, text] : rules_[job.recorded.application].request) {
    column->apply(job, {column->name, text, zone_});
  }
}

void ApplicationRules::review(const Workload& workload, Notes& notes) const {
  IdVector<ApplicationId, std::int64_t> jobs(applications_.size());
  std::int64_t without_cpu_time = 0;
  for (const Recorded& job : workload.recorded) {
    ++jobs[job.application];
    if (applications_[job.application].recorded_activity && job.cpu_time == unknown_duration) ++without_cpu_time;
  }
  for (const ApplicationId id : applications_.ids()) {
    if (jobs[id] > 0 || id == ApplicationId{}) continue;
    notes.warn(fmt::format("Application {} matches no job.", quote(applications_[id].name)));
  }
  if (without_cpu_time > 0) {
    notes.assume(fmt::format("Activity: the default for {} without a recorded CPU time.",
                             format_count(without_cpu_time, "job")));
  }
}

}  // namespace joulesim
