"""A site with a deep backlog, from the benchmark's generators. The shortcuts of a pass must not change its schedule."""

import csv
import random
import subprocess
import sys

import pytest

from harness import ROOT, pool, table


def starts_with_and_without(sim, jobs, late, site, *keys):
    """`late` comes after all others have ended, and makes the run take another path through the code."""
    rows = [*jobs, {"submit": 10**7, "limit": 100, "user": jobs[0]["user"]}]
    return [sim.simulate(table(*rows[:-1], {**rows[-1], **more}), site, *keys).starts for more in ({}, late)]


def backlog(seed, count=400):
    rng = random.Random(seed)
    jobs = []
    for number in range(1, count):
        runtime = rng.randint(10, 300)
        job = {"id": number, "submit": 6 * number, "user": rng.choice("aaabbcde"), "cores": rng.choice([1, 1, 2, 4, 8]),
               "runtime": runtime, "limit": runtime * rng.choice([1, 2, 4])}
        jobs += [{**job, "task": task} for task in range(1, 9)] if rng.random() < 0.05 else [job]
    return jobs


@pytest.mark.parametrize("backfill", [["policy=conservative", "depth=20"], ["policy=easy"]])
def test_a_later_job_that_needs_one_host_changes_no_earlier_start(sim, backfill):
    keys = [f"backfill.{key}" for key in backfill]
    plain, one = starts_with_and_without(sim, backlog(1), {"cores": 2, "hosts": 1}, pool(count=8), *keys)
    assert plain == one


def test_a_later_job_that_asks_for_a_higher_frequency_changes_no_earlier_start_under_a_cap(sim):
    site = pool(count=4, extra="dvfs_domain = 'socket'") + "[frequency]\npolicy = 'requested'\n[power]\ncap_watts = 900"
    jobs = [{**job, "ghz": 1} for job in backlog(2, 100)]
    rows = [table(*jobs, {"submit": 10**7, "limit": 100, "ghz": ghz}) for ghz in (1, 2)]
    assert sim.simulate(rows[0], site).starts == sim.simulate(rows[1], site).starts


NESTED = """shares = [
  { name = 'x', shares = 2, children = [{ name = 'a', shares = 1 }, { name = 'b', shares = 3 }] },
  { name = 'y', shares = 1, children = [{ name = 'c', shares = 1 }, { name = 'z', shares = 2, children = [
    { name = 'd', shares = 1 }, { name = 'e', shares = 5 }] }] }]"""
AGED = "weight_urgency = 0.5\nweight_waiting_time = 2"
STOCK = "weight_ticket = 0.01\nweight_urgency = 0.1\nweight_priority = 1"


@pytest.mark.parametrize("backfill", ["easy", "greedy"])
@pytest.mark.parametrize("weights", ["", STOCK, AGED], ids=["tree", "stock", "aged"])
@pytest.mark.parametrize("tree", ["", NESTED], ids=["flat", "nested"])
def test_grid_engine_orders_alike_whether_it_ranks_every_job_or_each_users_first(sim, tree, weights, backfill):
    site = pool(count=4) + f"[priority]\npolicy = 'sge'\nmax_pending_tasks_per_job = 3\n{weights}\n{tree}"
    by_groups, in_full = starts_with_and_without(sim, backlog(3), {"job_share": 1}, site, f"backfill.policy={backfill}")
    assert by_groups == in_full


def test_the_site_load_overbooks_no_hosts_memory_and_keeps_every_quota(sim):
    subprocess.run([sys.executable, ROOT / "benchmarks/site_load.py", sim.folder, "--jobs=1500", "--hosts=10",
                    "--backlog=500", "--memory-scale=3", "--odd-memory"], check=True, capture_output=True)
    results = sim.run("site.toml")
    jobs = results.jobs.assign(host=[next(iter(shares)) for shares in results.all_shares])
    assert (jobs.state == "done").all()
    for start in jobs.start_s.unique():
        running = jobs[(jobs.start_s <= start) & (start < jobs.end_s)]
        assert running.groupby("user").cores.sum().max() <= 64
        assert running.groupby("host").memory_bytes.sum().max() <= 512 * 2**30


@pytest.mark.parametrize(
    "kind, site",
    [
        ("mixed", "[backfill]\npolicy = 'conservative'\ndepth = 20"),
        ("mixed", "[backfill]\npolicy = 'sge'\nmax_reservation = 20"),
        ("mixed", "[quotas.u]\ncores = 100"),
        ("users", "[priority]\npolicy = 'lsf'"),
        ("memory", ""),
        ("serial", "[priority]\npolicy = 'sge'\nweight_urgency = 0.1"),
    ],
)
def test_each_small_load_runs_every_job_for_its_whole_time(sim, kind, site):
    text = subprocess.check_output([sys.executable, ROOT / "benchmarks/small_load.py", kind, "3000"], text=True)
    results = sim.simulate(text, "[hosts.n]\ncores = 32\nmemory = '128G'\ncount = 10\n" + site)
    work = sum(int(row["runtime"]) * int(row["cores"]) for row in csv.DictReader(text.splitlines()))
    assert (results.summary["jobs_done"], results.summary["core_seconds"]) == (3000, work)
