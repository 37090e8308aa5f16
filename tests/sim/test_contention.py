"""Neighbours on a host, against arithmetic. With 8 cores, a busy one adds 25 W at 2 GHz and 5 W at 1 GHz."""

import pytest
from pytest import approx

from harness import pool, table

NODES = "sockets = 2\nnuma_nodes = 2\nmemory = '16G'\n"
HUNGRY = pool(cores=8, extra=NODES + "memory_bandwidth = '50GB/s'") + "[applications.default]\nbandwidth = '25GB/s'"
TOGETHER = {"cores": 2, "affinity": "core(1):distribute=pack"}


def test_two_jobs_that_each_want_a_whole_node_are_twice_as_slow_while_they_overlap(sim):
    results = sim.simulate(table(TOGETHER, {**TOGETHER, "submit": 40}), HUNGRY)
    assert list(results.bindings.numa_nodes) == ["0", "0"]
    assert results.ends == [40 + 2 * 60, 40 + 2 * 60 + 40]
    assert list(results.jobs.contention_s) == [60, 60]
    assert (results.summary["contention_s"], results.summary["contention_memory_s"]) == (120, 120)


def test_on_separate_nodes_they_are_not_slowed(sim):
    results = sim.simulate(table(TOGETHER, {**TOGETHER, "submit": 40}), HUNGRY, "placement.distribute=balance")
    assert list(results.bindings.numa_nodes) == ["0", "1"]
    assert (results.ends, results.summary["contention_s"]) == ([100, 140], 0)


def test_a_job_goes_by_its_fullest_node_and_what_it_leaves_is_not_handed_on(sim):
    wide = {"cores": 4, "affinity": "core(1):distribute=balance", "runtime": 300}
    assert sim.simulate(table(wide, {}), HUNGRY).ends == [150 + 200, 150]


def test_a_job_without_bandwidth_neither_slows_nor_is_slowed(sim):
    quiet = "\n[applications.quiet]\nmatch = { name = 'q' }\nbandwidth = 0"
    assert sim.simulate(table({"cores": 3}, {"name": "q"}), HUNGRY + quiet).ends == [150, 100]


@pytest.mark.parametrize("limits, end, state", [("scale", 200, "done"), ("keep", 120, "killed")])
def test_a_limit_stretches_with_contention_unless_it_is_kept(sim, limits, end, state):
    job = sim.simulate(table({"cores": 4, "limit": 120}), HUNGRY, f"frequency.limits={limits}").jobs.iloc[0]
    assert (job.end_s, job.state, job.contention_s) == (end, state, end / 2)


def test_memory_that_its_node_lacks_is_remote_and_costs_its_share_of_the_penalty(sim):
    results = sim.simulate(table({"memory": "10G"}), pool(cores=8, extra=NODES + "remote_memory_penalty = 0.5"))
    assert list(results.bindings.memory_bytes) == [f"0:{8 << 30},1:{2 << 30}"]
    assert results.ends == [100 + 50 * 2 / 10]


def test_remote_memory_loads_the_node_that_has_it(sim):
    far = {"memory": "12G", "runtime": 1000}  # A third of its 25 GB/s falls on node 1.
    near = {"cores": 2, "binding": "linear:2:1,0", "runtime": 60}
    assert sim.simulate(table(far, near), HUNGRY).ends[1] == approx(60 * (50 + 25 / 3) / 50)


def domains(domain):
    return pool(cores=8, extra=f"sockets = 2\ndvfs_domain = '{domain}'") + REQUESTED


REQUESTED = "[frequency]\npolicy = 'requested'\n[applications.default]\nbeta = 1\n"
SLOW = {"cores": 2, "ghz": 1.0}
FAST = {"cores": 2, "ghz": 2.0, "submit": 40, "runtime": 30}


@pytest.mark.parametrize("domain", ["socket", "host"])
def test_a_slow_job_is_sped_up_by_its_neighbour_and_slowed_again(sim, domain):
    results = sim.simulate(table(SLOW, FAST), domains(domain))
    assert results.ends == [70 + 2 * (100 - 20 - 30), 70]
    assert list(results.jobs.energy_j) == [25 * 170 + 10 * 140 + 50 * 30, 75 * 30]
    assert results.jobs.ghz[0] == approx((140 + 2 * 30) / 170)
    assert results.summary["power_peak_w"] == 200


@pytest.mark.parametrize("domain, end", [("core", 200), ("socket", 200), ("host", 170)])
def test_a_neighbour_on_another_socket_counts_only_in_a_domain_of_the_host(sim, domain, end):
    assert sim.simulate(table({**SLOW, "cores": 4}, FAST), domains(domain)).ends[0] == end


def test_a_job_on_two_sockets_keeps_the_pace_of_the_slower_and_pays_for_both(sim):
    results = sim.simulate(table({**SLOW, "cores": 6}, FAST), domains("socket"))
    assert (results.ends[0], results.jobs.energy_j[0]) == (200, (75 + 30) * 200 + 2 * 20 * 30)


@pytest.mark.parametrize("enforce", ["delay", "throttle"])
def test_a_cap_allows_for_the_neighbours_that_a_job_lifts(sim, enforce):
    # Apart, the two would draw 100 + 4 x 5 + 2 x 25 W; in one domain they draw 250.
    jobs = table({**SLOW, "cores": 4}, FAST)
    summary = sim.simulate(jobs, domains("host"), "power.cap_watts=210", f"power.enforce={enforce}").summary
    assert (summary["jobs_done"], summary["cap_exceeded_s"]) == (2, 0)


def test_a_scenario_without_any_of_it_has_no_bindings(sim):
    results = sim.simulate(table({}), pool(cores=8, extra=NODES))
    assert "contention_s" not in results.summary
    with pytest.raises(KeyError):
        results.bindings


def test_half_of_the_settings_is_a_warning(sim):
    assert "needs both" in sim.simulate(table({}), pool(extra="memory_bandwidth = '50GB/s'")).stderr


@pytest.mark.parametrize("rate", ["25000MB/s", "200Gb/s", "200 Gbit/s", "200Gbps", "2.5e10 B/s", "0.025TB/s"])
def test_a_rate_is_decimal_in_bytes_or_bits(sim, rate):
    assert sim.simulate(table({"cores": 4}), HUNGRY, f"applications.default.bandwidth={rate}").ends == [200]


@pytest.mark.parametrize("rate", ["50", "50G", "fast", "-1GB/s", "GB/s"])
def test_a_rate_needs_its_unit(sim, rate):
    scenario = sim.scenario(table({}), pool(extra=f"memory_bandwidth = '{rate}'"))
    assert "50GB/s" in sim.error("run", scenario)
