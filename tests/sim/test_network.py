"""Flows between switches, against arithmetic. Hosts have one core."""

import random

import pytest
from pytest import approx

from harness import pool, table


def cluster(hosts, network, traffic="1GB/s"):
    return pool(count=hosts, cores=1) + f"[network]\n{network}\n[applications.default]\ntraffic = '{traffic}'\n"


# Jobs of two hosts that are placed in order each have one host under either switch.
CROSSED = "bandwidth = '1GB/s'\nswitches = { left.hosts = 'n[1,3,5]', right.hosts = 'n[2,4,6]' }"
PAIR = {"cores": 2}


def test_two_jobs_on_a_shared_uplink_are_twice_as_slow_while_they_overlap(sim):
    results = sim.simulate(table(PAIR, {**PAIR, "submit": 40}), cluster(6, CROSSED))
    assert results.ends == [160, 200]
    assert list(results.jobs.contention_network_s) == [60, 60]
    assert list(results.jobs.energy_j) == [600 * 160] * 2
    assert list(results.jobs.limit_s) == [160, 160]


def test_flows_that_fit_cost_no_time(sim):
    results = sim.simulate(table(PAIR, PAIR, {**PAIR, "runtime": 1 / 3}), cluster(6, CROSSED, "333MB/s"))
    assert (results.ends, results.summary["contention_s"]) == ([100, 100, 0.333333], 0)


def test_what_a_modest_flow_leaves_goes_to_the_others(sim):
    light = "[applications.light]\nmatch = { name = 'light' }\ntraffic = '200MB/s'"
    jobs = table({**PAIR, "name": "light", "runtime": 1000}, PAIR, PAIR)
    assert sim.simulate(jobs, cluster(6, CROSSED) + light).ends == [1000, 250, 250]


def test_a_kept_limit_kills_a_job_whose_flows_are_late(sim):
    jobs = sim.simulate(table(*[{**PAIR, "limit": 150}] * 2), cluster(6, CROSSED), "frequency.limits=keep").jobs
    assert (list(jobs.state), list(jobs.end_s), list(jobs.contention_s)) == (["killed"] * 2, [150] * 2, [50] * 2)


def test_a_job_that_overruns_is_killed_when_its_limit_has_stretched_with_its_flows(sim):
    jobs = table({**PAIR, "limit": 50}, {"submit": 70, "runtime": 1})
    results = sim.simulate(jobs, cluster(6, CROSSED, "2GB/s"), "workload.overrun=kill")
    assert (results.jobs.state[0], results.ends[0]) == ("killed", 100)


def test_time_is_lost_to_one_cause_at_a_time(sim):
    hungry = ["hosts.n.cores=2", "hosts.n.memory_bandwidth=1GB/s", "applications.default.bandwidth=2GB/s"]
    jobs = table({**PAIR, "hosts": 2}, {"submit": 900, "runtime": 10})
    job = sim.simulate(jobs, cluster(6, CROSSED, "10GB/s"), *hungry).jobs.iloc[0]
    assert (job.end_s, job.contention_memory_s, job.contention_network_s) == (1000, 100, 800)


def test_a_slower_job_sends_more_slowly_and_a_faster_one_faster(sim):
    slow = ["frequency={policy='fixed',ghz=1}", "applications.default.beta=1"]
    assert sim.simulate(table(PAIR, PAIR), cluster(6, CROSSED), *slow).summary["contention_s"] == 0
    assert sim.simulate(table(PAIR), cluster(6, CROSSED, "500MB/s"), "hosts.n.speed=4").ends == [50]


def test_only_what_leaves_a_switch_loads_its_uplink(sim):
    # Each of 4 hosts sends 4/7 of 7 GB/s to the other side.
    assert sim.simulate(table({"cores": 8}), cluster(8, "hosts_per_switch = 4\nbandwidth = '8GB/s'", "7GB/s")).ends == [
        200
    ]


def test_a_higher_level_limits_only_the_jobs_that_cross_it(sim):
    tree = cluster(4, "hosts_per_switch = 1\nfanout = 2\nbandwidth = ['3GB/s', '1GB/s']", "3GB/s")
    assert sim.simulate(table(PAIR, PAIR), tree).ends == [100, 100]
    assert sim.simulate(table({"cores": 4}), tree).ends == [400]


def test_a_job_on_many_switches_sends_as_much_from_each(sim):
    assert sim.simulate(table({"cores": 40}), cluster(40, "hosts_per_switch = 1\nbandwidth = '500MB/s'")).ends == [200]


@pytest.mark.parametrize(
    "shape, parameters, end",
    [
        ("fat_tree", "2;2,2;1,1;1,1", 400),  # One link above each pair carries 4 flows of 1 GB/s.
        ("fat_tree", "1;4;1;1", 300),  # Only the leaves' own links limit.
        ("dragonfly", "1,1;1,1;2,1;2", 400),
        ("dragonfly", "1,1;1,1;2,2;2", 300),
        ("torus", "2,2", 200),  # The flow across the diagonal shares a link with a direct one.
    ],
)
def test_simgrids_shapes(sim, shape, parameters, end):
    network = f"shape = '{shape}'\ntopo_parameters = '{parameters}'\nbandwidth = '1GB/s'"
    assert sim.simulate(table({"cores": 4}), cluster(4, network, "3GB/s")).ends == [end]


def fair_shares(needs):
    """Max-min, on one link of capacity 1."""
    rates, left = {}, 1.0
    for number, job in enumerate(sorted(needs, key=needs.get)):
        rates[job] = min(needs[job], left / (len(needs) - number))
        left -= rates[job]
    return rates


@pytest.mark.parametrize("seed", range(3))
def test_random_jobs_on_one_uplink_end_as_a_plain_model_says(sim, seed):
    rng = random.Random(seed)
    jobs = [{**PAIR, "submit": 17 * n, "runtime": rng.randint(5, 90), "name": rng.choice("1369")} for n in range(30)]
    odd, even = (",".join(map(str, range(first, 61, 2))) for first in (1, 2))
    text = cluster(60, f"bandwidth = '1GB/s'\nswitches = {{ a.hosts = 'n[{odd}]', b.hosts = 'n[{even}]' }}")
    text += "".join(f"[applications.a{n}]\nmatch.name = '{n}'\ntraffic = '{n}00MB/s'\n" for n in "1369")
    now, left, ends = 0, {}, {}
    while len(ends) < len(jobs):
        left |= {n: job["runtime"] * int(job["name"]) / 10 for n, job in enumerate(jobs) if job["submit"] == now}
        rates = fair_shares({n: int(jobs[n]["name"]) / 10 for n in left})
        then = min([job["submit"] for job in jobs if job["submit"] > now] + [now + left[n] / rates[n] for n in left])
        left = {n: left[n] - rates[n] * (then - now) for n in left}
        ends |= {n: then for n in left if left[n] < 1e-9}
        now, left = then, {n: rest for n, rest in left.items() if n not in ends}
    results = sim.simulate(table(*jobs), text)
    assert results.ends == approx([ends[n] for n in range(len(jobs))], abs=1e-4)
    assert results.summary["contention_s"] > 100


def test_the_switches_policy_takes_the_fullest_switch_that_is_enough(sim):
    tree = cluster(12, "hosts_per_switch = 4\nbandwidth = '1GB/s'")
    results = sim.simulate(
        table({"cores": 2}, {"cores": 3}, {"cores": 1}, {"cores": 5}), tree, "placement.policy=switches"
    )
    switch = dict(zip(results.hosts["name"], results.hosts.switch))
    assert [sorted(switch[host] for host in job) for job in results.all_shares] == [
        [0, 0],
        [1, 1, 1],
        [1],
        [0, 2, 2, 2, 2],
    ]


@pytest.mark.parametrize(
    "network, cause",
    [
        ("hosts_per_switch = 2", "bandwidth"),
        ("hosts_per_switch = 2\nbandwidth = 0", "cannot be 0"),
        ("hosts_per_switch = 2\nbandwidth = ['1GB/s', '1GB/s']", "2 rates for 1 level"),
        ("bandwidth = '1GB/s'\nswitches.a.hosts = 'n[1-3]'", "leaves out host 'n4'"),
        ("bandwidth = '1GB/s'\nswitches = { a.hosts = 'n', b.hosts = 'n1' }", "another switch has too"),
        ("switches = { a = { hosts = 'n', parent = 'b' }, b.parent = 'a' }", "circle"),
        ("switches.a = { hosts = 'n', parent = 'top' }", "names no switch"),
        ("shape = 'torus'\nbandwidth = '1GB/s'\ntopo_parameters = '3'", "room for 3 hosts"),
        ("shape = 'torus'\nbandwidth = '1GB/s'\ntopo_parameters = '4,0'", "4,4,2"),
        ("shape = 'fat_tree'\nbandwidth = '1GB/s'\ntopo_parameters = '2;4;1;1'", "levels;children"),
        ("shape = 'fat_tree'\nbandwidth = '1GB/s'\ntopo_parameters = '2;9999,9999;1,1;1,1'", "two million"),
        ("shape = 'dragonfly'\nbandwidth = '1GB/s'\ntopo_parameters = '4,1;1,1;2,1;2'", "more groups than routers"),
    ],
)
def test_a_network_that_cannot_be_built_is_an_error(sim, network, cause):
    assert cause in sim.error("run", sim.scenario(table({}), cluster(4, network)))


def test_the_switches_policy_needs_a_network(sim):
    assert "[network]" in sim.error("run", sim.scenario(table({}), pool()), "--set", "placement.policy=switches")
