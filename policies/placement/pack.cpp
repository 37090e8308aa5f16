#include "policies/placement/pack.hpp"

#include "policies/registry.hpp"

namespace joulesim {

void pack(const State& state, HostRange hosts, Selection& selection) {
  const Vacancy& vacancy = state.vacancy;
  if (selection.demand().has_shape()) {
    vacancy.fullest_first(hosts, selection.demand().smallest_share(),
                          [&](HostId host) { return selection.take(host); });
    return;
  }
  for (HostId first = hosts.first; first < hosts.last;) {
    const HostId last = std::min(hosts.last, state.cluster.hosts(state.cluster.pool_of(first)).last);
    selection.take_whole_hosts({first, last});
    first = last;
  }

  const auto holds_the_rest = [&](HostId host) { return selection.share_of(host) == selection.missing_cores(); };
  const auto finish_on_tightest = [&] {
    return vacancy.fullest_first(hosts, selection.missing_cores(),
                                 [&](HostId host) { return holds_the_rest(host) && selection.take(host); });
  };
  if (selection.complete() || finish_on_tightest()) return;
  // No one host holds the rest: use the largest holes, so that the job is in few pieces.
  vacancy.emptiest_first(
      hosts, 1, [&](HostId host) { return holds_the_rest(host) ? finish_on_tightest() : selection.take(host); });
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
