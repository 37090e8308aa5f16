#include "policies/placement/pack.hpp"

#include "policies/registry.hpp"

namespace joulesim {

void pack(const State& state, HostRange hosts, Selection& selection, Tier tier) {
  const Vacancy& vacancy = state.vacancy;
  if (selection.demand().has_shape()) {
    vacancy.fullest_first(
        hosts, selection.demand().smallest_share(), [&](HostId host) { return selection.take(host); }, tier);
    return;
  }
  for (HostId first = hosts.first; first < hosts.last;) {
    const HostId last = std::min(hosts.last, state.cluster.hosts(state.cluster.pool_of(first)).last);
    selection.take_whole_hosts({first, last}, tier);
    first = last;
  }

  const auto holds_the_rest = [&](HostId host) { return selection.share_of(host) == selection.missing_cores(); };
  const auto finish_on_tightest = [&] {
    return vacancy.fullest_first(
        hosts, selection.missing_cores(), [&](HostId host) { return holds_the_rest(host) && selection.take(host); },
        tier);
  };
  if (selection.complete() || finish_on_tightest()) return;
  // No one host holds the rest: use the largest holes, so that the job is in few pieces.
  vacancy.emptiest_first(
      hosts, 1, [&](HostId host) { return holds_the_rest(host) ? finish_on_tightest() : selection.take(host); }, tier);
}

// The hosts that must wake anyway are then filled first, so that the job is in few pieces.
void pack_and_wake(const State& state, Selection& selection) {
  const HostRange all = state.cluster.hosts();
  selection.clear();
  for (const Tier tier : {Tier::awake, Tier::waking, Tier::asleep, Tier::remote}) {
    if (!selection.complete() && state.vacancy.free_cores(tier) > 0) pack(state, all, selection, tier);
  }
  const auto has_room_left = [&](const Slice& slice) {
    return state.vacancy.tier(slice.hosts.first) != Tier::awake &&
           slice.held.cores < state.vacancy.free(slice.hosts.first).cores;
  };
  if (!selection.complete() || selection.demand().has_shape() ||
      std::ranges::none_of(selection.allocation(), has_room_left))
    return;
  std::vector<HostId> woken;
  for (const Slice& slice : selection.allocation()) {
    for (const HostId host : slice.hosts) {
      if (state.vacancy.tier(host) != Tier::awake) woken.push_back(host);
    }
  }
  selection.clear();
  for (const HostId host : woken) selection.take(host);
  if (!selection.complete()) pack(state, all, selection);
}

namespace {

class Pack final : public Placement {
 public:
  explicit Pack(const Setup& setup) : state_(setup.state) {}

  void place(JobId /*job*/, Selection& selection) override { pack(state_, state_.cluster.hosts(), selection); }

 private:
  const State& state_;
};

const Registration<Pack> registration(
    {.name = "pack", .help = "Whole free hosts in the order of the pools, then the tightest fit for the rest."});

}  // namespace
}  // namespace joulesim
