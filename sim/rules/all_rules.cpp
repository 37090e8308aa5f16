#include "sim/rules/all_rules.hpp"

#include <algorithm>
#include <stdexcept>

#include "sim/missing_resources.hpp"

namespace joulesim {

Verdict AllRules::stricter(const Verdict& first, const Verdict& second) const {
  if (second.ask_again <= state_.now) throw std::logic_error("a rule asked to wait until a time that has come");
  return second.kind > first.kind ? second : first;
}

Verdict AllRules::judge_job(JobId job, Priority& priority) {
  Verdict verdict = stricter({}, priority.judge(job));
  for (Gate* gate : gates) verdict = stricter(verdict, gate->judge_job(job));
  return verdict;
}

Verdict AllRules::judge_offer(Offer& offer) {
  Verdict verdict;
  offer.claims.clear();
  for (Consumable* consumable : consumables) verdict = stricter(verdict, consumable->claim(offer));
  for (HostRule* rule : host_rules) verdict = stricter(verdict, rule->judge_offer(offer));
  return verdict;
}

std::uint32_t AllRules::group_of(JobId job) {
  std::uint32_t joint = 0;
  for (Gate* gate : gates) {
    const std::uint32_t own = gate->group_of(job);
    if (joint != 0 || own != 0) joint = joint_groups_.try_emplace({joint, own}, joint_groups_.size() + 1).first->second;
  }
  return joint;
}

GroupLimits AllRules::limits_of_group(JobId job) {
  GroupLimits limits;
  for (Gate* gate : gates) gate->narrow(job, limits);
  return limits;
}

HostFilter AllRules::hosts_that(HostFilter (HostRule::*question)(JobId), JobId job) {
  HostFilter all;
  for (HostRule* rule : host_rules) all = either(std::move(all), (*rule.*question)(job));
  return all;
}

HostLimit AllRules::limits(JobId job, const Constraints& others) {
  HostLimit all;
  for (HostRule* rule : host_rules) {
    if (HostLimit limit = rule->limits(job, others)) {
      all = [all, own = std::move(limit)](HostId host) { return std::min(own(host), all ? all(host) : INT32_MAX); };
    }
  }
  return all;
}

Verdict AllRules::why_barred(JobId job) {
  Verdict first;
  for (HostRule* rule : host_rules) {
    const HostFilter barred = rule->bars(job);
    const HostLimit limit = rule->limits(job, {});
    if (!barred && !limit) continue;
    if (!fits_within(state_, job, barred, limit)) return rule->why_barred();
    if (first.kind == Verdict::Kind::go) first = rule->why_barred();
  }
  return first;
}

void AllRules::complete(Need& need) {
  for (HostRule* rule : host_rules) rule->plan_around(need);
  for (Consumable* consumable : consumables) consumable->add_claims(need);
}

}  // namespace joulesim
