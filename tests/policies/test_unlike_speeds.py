"""A job keeps to hosts of nearly one speed."""

import random

import pytest

from harness import OFF, event, pool, table

OLD_AND_NEW = pool("old") + pool("new", count=2, extra="speed = 2")
BACKFILLS = ["none", "greedy", "easy", "conservative", "sge"]


@pytest.mark.parametrize("placement", ["pack", "spread", "efficient"])
def test_a_job_takes_the_two_new_hosts(sim, placement):
    results = sim.simulate(table({"cores": 8}), OLD_AND_NEW, f"placement.policy={placement}")
    assert results.shares(0) == {"new1": 4, "new2": 4} and results.ends == [50]


def test_mix_speeds_lets_it_span_them(sim):
    assert sim.simulate(table({"cores": 8}), OLD_AND_NEW, "placement.mix_speeds=true").ends == [100]


@pytest.mark.parametrize("speed, start", [(1.1, 0), (1.11, 100)])
def test_ten_percent_are_one_speed(sim, speed, start):
    hosts = pool("old", count=2) + pool("new", extra=f"speed = {speed}")
    assert sim.simulate(table({"cores": 4}, {"cores": 8}), hosts).starts == [0, start]


def test_a_job_that_could_never_run_otherwise_mixes_them(sim):
    results = sim.simulate(table({"cores": 12}), OLD_AND_NEW)
    assert results.ends == [100] and "any one speed" in results.stderr


@pytest.mark.parametrize("action", ["retire", "close", "down"])
@pytest.mark.parametrize("backfill", BACKFILLS)
def test_so_does_one_once_its_hosts_of_one_speed_are_gone_for_good(sim, action, backfill):
    jobs = table({"cores": 8}, {"submit": 500, "cores": 8})
    results = sim.simulate(jobs, OLD_AND_NEW + event(200, action, "new2"), f"backfill.policy={backfill}")
    assert results.ends == [50, 600]


def test_it_waits_for_one_that_comes_back(sim):
    assert sim.simulate(table({"cores": 8}), OLD_AND_NEW + event(0, "close", "new2", duration=300)).ends == [350]


def test_and_one_that_an_attribute_keeps_from_them(sim):
    attribute = "[[events]]\nat = '+0'\naction = 'attribute'\nname = 'ssd'\nhosts = ['old1', 'new1']\nttl = '1d'\n"
    assert sim.simulate(table({"cores": 8, "attribute": "ssd"}), OLD_AND_NEW + attribute).ends == [100]


@pytest.mark.parametrize("backfill", ["easy", "conservative"])
def test_backfill_reserves_hosts_of_one_speed(sim, backfill):
    # Jobs 1 and 2 leave new2 free, and old1 from 10 on. Job 3 must wait for new1, and job 4 must not take new2.
    jobs = table(
        {"cores": 4, "runtime": 10, "limit": 10},
        {"cores": 4, "runtime": 200, "limit": 200},
        {"cores": 8, "limit": 100},
        {"cores": 4, "runtime": 1000, "limit": 1000},
    )
    results = sim.simulate(jobs, OLD_AND_NEW, f"backfill.policy={backfill}")
    assert results.starts == [0, 0, 100, 10] and results.shares(3) == {"old1": 4}


def test_explain_names_the_cause(sim):
    site = sim.scenario(table({"cores": 4, "runtime": 10}, {"cores": 4, "runtime": 200}, {"cores": 8}), OLD_AND_NEW)
    assert "hosts of different speeds" in sim.call("explain", 3, "--from", site).stdout


@pytest.mark.parametrize("backfill", BACKFILLS)
@pytest.mark.parametrize("sleep", ["never", "idle_timeout"])
def test_no_random_job_spans_unlike_speeds(sim, backfill, sleep):
    rng = random.Random(backfill + sleep)
    speeds = {"a": 1, "b": 1.08, "c": 1.15, "d": 2}
    hosts = "".join(pool(name, count=2, extra=f"speed = {speed}\n{OFF}") for name, speed in speeds.items())
    jobs = [{"submit": 90 * at, "runtime": rng.randint(1, 300), "cores": rng.randint(1, 16)} for at in range(150)]
    results = sim.simulate(table(*jobs), hosts, f"backfill.policy={backfill}", f"sleep.policy={sleep}")
    assert results.summary["jobs_done"] == 150
    used = [[speeds[host[0]] for host in shares] for shares in results.all_shares]
    assert 1.08 <= max(max(own) / min(own) for own in used) <= 1.1
