import pytest

from harness import pool

HEADER = "submit,runtime,cores,hosts"


def test_pack_takes_whole_hosts_and_then_the_tightest_fit(sim):
    results = sim.simulate(f"{HEADER} / 0,9,2,1 / 0,9,3,1 / 0,9,5,", pool(count=4))
    assert results.shares(2) == {"n3": 4, "n2": 1}


def test_pack_gathers_the_largest_holes_when_no_host_holds_the_rest(sim):
    results = sim.simulate(f"{HEADER} / 0,9,5,1 / 0,9,7,1 / 0,9,6,1 / 0,9,4,", pool(count=3, cores=8))
    assert results.shares(3) == {"n1": 3, "n2": 1}


def test_spread_takes_the_emptiest_hosts(sim):
    results = sim.simulate(f"{HEADER} / 0,9,2, / 0,9,1, / 0,9,1, / 0,9,2,", pool(count=3), "placement.policy=spread")
    assert [results.shares(job) for job in range(4)] == [{"n1": 2}, {"n2": 1}, {"n3": 1}, {"n2": 2}]


def test_a_number_of_hosts_is_shared_evenly(sim):
    assert sorted(sim.simulate(f"{HEADER} / 0,9,7,3", pool(count=4)).shares(0).values()) == [2, 2, 3]


def test_memory_and_gpus_decide_where_a_job_fits(sim):
    hosts = (
        pool("small", extra="memory = '4G'")
        + pool("big", extra="memory = '64G'")
        + pool("gpu", extra="gpus = 1\nmemory = '4G'")
    )
    results = sim.simulate("submit,runtime,cores,memory,gpus / 0,9,1,32G, / 0,9,1,,1 / 0,9,1,,1", hosts)
    assert [results.shares(job) for job in range(3)] == [{"big1": 1}, {"gpu1": 1}, {"gpu1": 1}]
    assert results.starts == [0, 0, 9]


# For a job of 100 s on 4 cores: hot takes 300 W x 100 s, slow 200 W x 200 s, and fast 400 W x 50 s.
UNLIKE = (
    pool("hot")
    + """
[hosts.slow]
count = 1
cores = 4
speed = 0.5
idle_watts = 190
frequencies = [{ ghz = 2, busy_watts = 200 }]
[hosts.fast]
count = 1
cores = 4
speed = 2
idle_watts = 100
frequencies = [{ ghz = 2, busy_watts = 400 }]
[placement]
policy = "efficient"
"""
)


def test_efficient_goes_by_joules_and_not_by_watts(sim):
    results = sim.simulate(f"{HEADER} / 0,100,4, / 0,100,4, / 0,100,4,", UNLIKE)
    assert list(results.jobs.energy_j) == [20_000, 30_000, 40_000]


def test_efficient_counts_that_a_job_runs_at_its_slowest_hosts_pace(sim):
    # hot + fast: 700 W x 100 s. hot + slow: 500 W x 200 s.
    assert sim.simulate(f"{HEADER} / 0,100,8,", UNLIKE).shares(0) == {"hot1": 4, "fast1": 4}


@pytest.mark.parametrize("idle_power, host", [("true", "fast1"), ("false", "slow1")])
def test_efficient_can_leave_out_idle_power(sim, idle_power, host):
    assert sim.simulate(f"{HEADER} / 0,100,4,", UNLIKE, f"placement.idle_power={idle_power}").shares(0) == {host: 4}
