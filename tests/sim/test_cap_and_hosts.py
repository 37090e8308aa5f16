"""A power cap counts what hosts really draw, and finds a frequency at which a job can run."""

import random

import pytest
from pytest import approx

from harness import OFF, event, pool, table

BACKFILL = ["none", "greedy", "easy", "conservative"]
SLEEP = "[sleep]\npolicy = 'idle_timeout'\nafter = 0\n"
TWO_JOBS = table({"runtime": 3600}, {"submit": 600, "runtime": 3600})


def hosts(count, busy=300, off="watts = 0"):
    return f"""
[hosts.n]
count = {count}
cores = 1
idle_watts = 100
frequencies = [{{ ghz = 2, busy_watts = {busy} }}]
states.off = {{ {off} }}
"""


def assert_cap_kept(results, cap):
    assert results.summary["power_peak_w"] <= cap * (1 + 1e-9)
    assert results.summary["cap_exceeded_s"] == 0


@pytest.mark.parametrize("backfill", BACKFILL)
@pytest.mark.parametrize("others", [SLEEP, event(0, "down", "n[3-10]")], ids=["asleep", "down"])
def test_hosts_that_sleep_or_are_down_free_their_watts(sim, others, backfill):
    results = sim.simulate(TWO_JOBS, hosts(10) + others, "power.cap_watts=1000", f"backfill.policy={backfill}")
    assert results.starts == [0, 600]
    assert results.summary["power_peak_w"] == 600


def test_a_job_waits_for_hosts_that_are_yet_to_go_down(sim):
    results = sim.simulate(table({}), hosts(10) + event(500, "down", "n[3-10]"), "power.cap_watts=1000")
    assert results.starts == [500]


def test_a_host_comes_back_only_when_there_is_power_for_it(sim):
    # Two busy hosts draw all 600 W. The third returns when one of them is idle again, in time for the wide job.
    jobs = table({"runtime": 1000}, {"runtime": 2000})
    results = sim.simulate(jobs, hosts(3) + event(0, "down", "n3") + event(100, "up", "n3"), "power.cap_watts=600")
    assert results.starts == [0, 0]
    assert results.summary["energy_j"] == approx(600 * 1000 + 500 * 1000)
    assert_cap_kept(results, 600)


@pytest.mark.parametrize("cap, boots", [(1200, 100), (900, 200), (600, 300), (500, 450)])
def test_hosts_boot_no_faster_than_the_cap_allows(sim, cap, boots):
    # A boot draws 300 W for 100 s. Under 600 W they go two, one and one. Under 500 W they go one by one, and three idle
    # hosts leave the last 200 W, with which its 30 kJ take 150 s.
    site = hosts(4, busy=120, off="watts = 0, up = 100, up_joules = 30000") + SLEEP
    results = sim.simulate(table({"runtime": 10}, {"submit": 600, "cores": 4}), site, f"power.cap_watts={cap}")
    assert results.starts == approx([0, 600 + boots], abs=1e-3)
    assert_cap_kept(results, cap)


def test_a_boot_waits_for_another_that_has_borrowed_its_watts(sim):
    site = hosts(1, 120, "watts = 0, up = 100, up_joules = 30000")
    site += hosts(1, 120, "watts = 0, up = 100, up_joules = 10000").replace("hosts.n", "hosts.m")
    results = sim.simulate(table({"runtime": 10}, {"submit": 600, "cores": 2}), site + SLEEP, "power.cap_watts=350")
    assert results.starts == [0, 800]
    assert_cap_kept(results, 350)


@pytest.mark.parametrize("comes_back", [SLEEP + "keep_awake = 1", event(0, "down", "n2") + event(200, "up", "n2")])
def test_a_host_does_not_come_back_into_a_coming_drop_of_the_cap(sim, comes_back):
    site = hosts(2, 200) + "[power]\ncap_watts = 400\nwindows = [{ from = '01:00', to = '02:00', cap_watts = 250 }]\n"
    results = sim.simulate(table({"runtime": 10}, {"submit": 100, "runtime": 7200}), site + comes_back)
    assert results.summary["jobs_done"] == 2
    assert results.summary["cap_exceeded_s"] == 0


@pytest.mark.parametrize(
    "stays, start",
    [
        (SLEEP + "keep_awake = 2", 0),
        ("[sleep]\npolicy = 'idle_timeout'\nafter = '2d'", 86400),
        (event("30d", "down", "n2", duration=60), 0),
        (event("300d", "retire", "n2"), 0),
    ],
)
def test_a_job_slows_down_if_the_other_host_stays_awake(sim, stays, start):
    results = sim.simulate(table({}), pool(count=2, cores=1, extra=OFF) + stays, "power.cap_watts=350")
    assert (results.starts, list(results.jobs.ghz)) == ([start], [1])


def test_a_job_that_needs_idle_hosts_to_sleep_is_not_starved_by_small_ones(sim):
    # The wide job takes all 900 W, so the fourth host must be off. Small jobs would keep it awake for ever.
    small = [{"submit": 20 * at, "runtime": 70, "limit": 70} for at in range(1, 200)]
    jobs = table({"runtime": 50, "limit": 50}, {"submit": 1, "cores": 3, "limit": 100}, *small)
    results = sim.simulate(jobs, hosts(4) + SLEEP, "sleep.after=30", "power.cap_watts=900")
    assert results.starts[1] == 50
    assert_cap_kept(results, 900)


def test_a_job_is_rejected_if_the_hosts_that_it_counted_on_never_sleep(sim):
    site = hosts(4) + "[sleep]\npolicy = 'idle_timeout'\nafter = '30d'\n"
    results = sim.simulate(table({"cores": 3}, {"submit": 10}), site, "power.cap_watts=900")
    assert list(results.jobs.state) == ["rejected", "done"]
    assert results.starts[1] == 86400


@pytest.mark.parametrize("enforce", ["delay", "throttle"])
@pytest.mark.parametrize("seed", range(4))
def test_sleep_failures_and_boots_never_exceed_the_cap(sim, seed, enforce):
    rng = random.Random(seed)
    jobs = [{"submit": 150 * at, "runtime": rng.randint(10, 600), "limit": 600, "cores": rng.choice([1, 2, 4, 9, 16])}
            for at in range(120)]
    states = "states.off = { watts = 5, down = 20, down_joules = 3e3, up = 60, up_joules = 24e3, resume_failure = 0.1 }"
    site = pool(count=8, extra=states) + SLEEP + "[failures]\nmtbf = '5h'\nrepair = '20m'\n"
    results = sim.simulate(table(*jobs), site, "sleep.after=40", "power.cap_watts=1300", f"power.enforce={enforce}",
                           f"backfill.policy={BACKFILL[seed]}")
    assert results.summary["jobs_done"] == 120
    assert_cap_kept(results, 1300)


@pytest.mark.parametrize("cap, ghz, slowed", [(400, [2, 3, 3], 0), (300, [2, 2, 2], 2)])
def test_minimize_time_runs_as_fast_as_the_cap_could_ever_allow(sim, cap, ghz, slowed):
    site = """
[hosts.n]
cores = 1
idle_watts = 100
default_ghz = 2
frequencies = [{ ghz = 3, busy_watts = 400 }, { ghz = 2, busy_watts = 200 }]
[frequency]
policy = "minimize_time"
thresholds = [{ ghz = 3, runtime_var = -5 }]
"""
    jobs = table(*({"submit": 200 * at, "name": "a", "user": "u"} for at in range(3)))
    results = sim.simulate(jobs, site, f"power.cap_watts={cap}")
    assert results.starts == [0, 200, 400]
    assert list(results.jobs.ghz) == approx(ghz)
    assert results.summary["jobs_slowed_to_fit"] == slowed


def test_a_job_that_only_has_to_wait_keeps_its_frequency(sim):
    results = sim.simulate(table({"cores": 2}, {"cores": 2}), pool(), "power.cap_watts=250")
    assert (results.starts, list(results.jobs.ghz)) == ([0, 100], [2, 2])


@pytest.mark.parametrize(
    "backfill", [["policy=conservative"], ["policy=sge", "max_reservation=9", "duration_offset=0"]]
)
def test_every_reservation_covers_watts(sim, backfill):
    # There are watts for 4 cores. The head leaves 1 of them at 100 s, but the second reservation needs all at 110 s.
    sizes = [(0, 100, 3), (1, 10, 3), (2, 10, 4), (3, 500, 1)]
    jobs = table(*({"submit": at, "runtime": s, "limit": s, "cores": cores, "reserve": True} for at, s, cores in sizes))
    keys = [f"backfill.{key}" for key in backfill]
    assert sim.simulate(jobs, pool(count=4), "power.cap_watts=600", *keys).starts == [0, 100, 110, 120]


@pytest.mark.parametrize("by, low_ends", [("suspend", 1100), ("requeue", 1200)])
def test_preemption_frees_watts(sim, by, low_ends):
    queues = f"[queues]\nlow.priority = 1\nurgent = {{ priority = 5, preempts = ['low'], preempt_by = '{by}' }}\n"
    jobs = table({"runtime": 1000, "queue": "low"}, {"submit": 100, "queue": "urgent"})
    results = sim.simulate(jobs, hosts(2) + queues, "power.cap_watts=400")
    assert results.ends == [low_ends, 200]
    assert_cap_kept(results, 400)
