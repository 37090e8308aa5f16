"""LSF's dispatch turns, on cases that can be worked out by hand."""

import json

import pytest

import records
from harness import pool, table

LSF = "[backfill]\npolicy = 'lsf'\n"
AT_ONCE = "job_accept_interval=0"


def job(cores=1, runtime=100, **more):
    return {"cores": cores, "runtime": runtime, "limit": runtime, "queue": "normal", **more}


def run(sim, jobs, *keys, hosts=None):
    return sim.simulate(table(*jobs), (hosts or pool()) + LSF, *(f"backfill.{key}" for key in keys))


@pytest.mark.parametrize(
    "keys, expected",
    [
        ([], [0, 5, 15]),
        (["job_scheduling_interval=0"], [0, 1, 14]),
        (["job_scheduling_interval=10"], [0, 10, 20]),
        (["new_job_sched_delay=3"], [5, 5, 20]),
        (["queues.normal.new_job_sched_delay=6"], [10, 10, 20]),
        (["version=2.2"], [60, 60, 60]),
        (["version=2.2", "mbd_sleep_time=5"], [5, 5, 20]),
    ],
)
def test_jobs_start_only_in_turns(sim, keys, expected):
    assert run(sim, [job(submit=time) for time in (0, 1, 14)], AT_ONCE, *keys).starts == expected


@pytest.mark.parametrize("version, wait", [("10.1", 0), ("40", 60)])
def test_the_version_is_that_of_the_trace(sim, version, wait):
    trace = sim.write("lsb.acct", records.lsf(version=version))
    assert sim.run(trace, "--set", "backfill.policy=lsf").summary["wait_mean_s"] == wait


@pytest.mark.parametrize(
    "keys, gap",
    [
        ([], 60),
        (["mbd_sleep_time=10"], 10),
        (["job_accept_interval=2"], 120),
        (["queues.normal.job_accept_interval=0"], 0),
    ],
)
def test_a_host_takes_one_job_in_each_accept_interval(sim, keys, gap):
    assert run(sim, [job(1, 1000)] * 4, *keys, hosts=pool(count=2)).starts == [0, 0, gap, gap]


@pytest.mark.parametrize("version, gap", [(2.2, 10), (10, 100)])
def test_under_the_older_rules_an_empty_host_is_let_off(sim, version, gap):
    keys = [f"version={version}", "mbd_sleep_time=10", "job_accept_interval=10", "new_job_sched_delay=0"]
    assert run(sim, [job(1, 3)] * 2, *keys).starts == [0, gap]


@pytest.mark.parametrize("version, start", [(2.2, 40), (10, 25)])
def test_under_the_older_rules_an_exclusive_host_reopens_with_the_next_loads(sim, version, start):
    keys = [f"version={version}", "mbd_sleep_time=5", "new_job_sched_delay=0", AT_ONCE]
    assert run(sim, [job(1, 22, exclusive=True), job()], *keys).starts == [0, start]


def test_hosts_go_by_load_and_not_by_free_slots(sim):
    jobs = [job(1, cpu_time=100), job(3, cpu_time=0), job(1)]
    assert run(sim, jobs, AT_ONCE, hosts=pool(count=2, cores=8)).all_shares == [{"n1": 1}, {"n2": 3}, {"n2": 1}]


def test_of_idle_hosts_the_one_left_alone_longest_goes_first(sim):
    jobs = [job(submit=time) for time in (0, 200, 400)]
    assert run(sim, jobs, AT_ONCE, hosts=pool(count=2)).all_shares == [{"n1": 1}, {"n2": 1}, {"n1": 1}]


# The second job needs the whole host, which the first leaves at 1,000 s.
WIDE = [job(2, 1000), job(4, queue="parallel")]
RESERVES = "queues.parallel.slot_reserve=1000"
BACKFILLS = "queues.normal.backfill=true"


@pytest.mark.parametrize(
    "keys, runtime, expected",
    [
        ([], 2000, [2000, 0]),
        ([BACKFILLS], 2000, [2000, 0]),
        ([RESERVES], 100, [1000, 1100]),
        ([RESERVES, BACKFILLS], 100, [1000, 0]),
        ([RESERVES, BACKFILLS], 2000, [1000, 1100]),
        (["queues.parallel.slot_reserve=2"], 2000, [2120, 120]),
    ],
)
def test_only_a_reserving_queue_blocks_and_only_a_backfill_queue_passes(sim, keys, runtime, expected):
    assert run(sim, WIDE + [job(2, runtime)], AT_ONCE, *keys).starts[1:] == expected


def test_a_job_without_a_limit_does_not_backfill(sim):
    assert run(sim, WIDE + [job(2, 100, limit="")], AT_ONCE, RESERVES, BACKFILLS).starts[2] == 1100


@pytest.mark.parametrize("key, expected", [("slot_reserve", [2000, 0]), ("resource_reserve", [1000, 1100])])
def test_resource_reserve_holds_memory_too(sim, key, expected):
    jobs = [job(1, 1000, memory="4G"), job(1, memory="8G", queue="big"), job(1, 2000, memory="2G")]
    hosts = pool(extra="memory = '8G'")
    assert run(sim, jobs, AT_ONCE, f"queues.big.{key}=1000", hosts=hosts).starts[1:] == expected


def test_bhosts_shows_held_slots(sim):
    scenario = sim.scenario(table(*WIDE), pool() + LSF + "job_accept_interval = 0\n" + RESERVES)
    assert sim.call("bhosts", "--from", scenario, "--at", "+50", "-o", "rsv", "-noheader").stdout.split() == ["2"]


def test_explain_names_the_accept_interval(sim):
    shown = json.loads(
        sim.call("explain", 2, "--json", "--from", sim.scenario(table(job(), job()), pool() + LSF)).stdout
    )
    assert shown["wait_s"] == 60 and "JOB_ACCEPT_INTERVAL" in shown["spells"][0]["reason"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("mbd_sleep_time = 0", "under a second"),
        ("queues.a = { slot_reserve = 1, resource_reserve = 1 }", "cannot go with"),
        ("queues.a.backfil = true", "backfill"),
    ],
)
def test_a_bad_parameter_is_refused(sim, text, message):
    assert message in sim.error("run", sim.scenario(table(job()), pool() + LSF + text))


PREEMPTS = "[queues]\nlow.priority = 1\nhigh = { priority = 5, preempts = ['low'], preempt_by = '%s' }\n"


@pytest.mark.parametrize("how", ["suspend", "requeue"])
@pytest.mark.parametrize(
    "keys, submit, start", [([], 10, 60), (["version=2.2", "mbd_sleep_time=5", AT_ONCE], 200, 205)]
)
def test_preempted_hosts_wait_for_the_turn_of_the_job_that_cleared_them(sim, how, keys, submit, start):
    jobs = [job(4, 5000, queue="low"), job(4, submit=submit, queue="high")]
    assert run(sim, jobs, *keys, hosts=pool() + PREEMPTS % how).starts[1] == start


def test_a_job_preempts_although_one_of_another_queue_waits_ahead(sim):
    queues = "[queues]\nlow.hosts = 'n1'\nhigh = { hosts = 'n1', priority = 1, preempts = ['low'] }\n"
    hosts = pool(count=2) + queues + "other = { hosts = 'n2', priority = 1 }\n"
    jobs = [job(4, 9000, queue=queue) for queue in ("low", "other", "other")] + [job(4, submit=20, queue="high")]
    assert run(sim, jobs, AT_ONCE, hosts=hosts).starts[3] == 20


@pytest.mark.parametrize(
    "hosts, first, waiting, key",
    [
        (pool(count=2) + "[[exports]]\ncluster = 'x'\nhosts = 'n1'\n", {}, {"cores": 4, "hosts": 1}, "slot"),
        (
            pool(count=2) + "[[reservations]]\nhosts = 'n1'\nusers = 'x'\nfrom = '+0'\nto = '+1d'\n",
            {},
            {"cores": 4, "hosts": 1},
            "slot",
        ),
        (pool(), {}, {"exclusive": True}, "slot"),
        (pool(count=3) + "[power]\ncap_watts = 510\n", {}, {"cores": 4}, "slot"),
        (pool(count=2) + "[resources]\nl = 2\n", {"resources": "l=1"}, {"resources": "l=2"}, "resource"),
    ],
)
def test_a_reservation_holds_what_its_job_needs(sim, hosts, first, waiting, key):
    jobs = [job(1, 1000, **first), job(submit=10, queue="big", **waiting), job(1, 5000, submit=20, **first)]
    assert run(sim, jobs, AT_ONCE, f"queues.big.{key}_reserve=1000", hosts=hosts).starts[1] == 1000
