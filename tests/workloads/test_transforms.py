"""Limits, windows and inferred hosts."""

import pytest

from harness import pool
from records import T0, lsf, sge, swf

JOBS = "submit,runtime,cores,limit,queue / 0,40,1,30,a / 0,10,1,,a / 0,70,1,,b"


def test_limits_default_to_the_longest_run_in_the_queue_and_grow_to_the_run_time(sim):
    jobs = sim.simulate(JOBS, pool()).jobs
    assert (list(jobs.limit_s), list(jobs.has_limit), set(jobs.state)) == ([40, 40, 70], [1, 0, 0], {"done"})


def test_overrun_kill_cuts_jobs_at_their_own_or_the_given_limit(sim):
    jobs = sim.simulate(JOBS, pool(), "workload.overrun=kill", "workload.default_limit=1m").jobs
    assert (list(jobs.end_s), list(jobs.state)) == ([30, 10, 60], ["killed", "done", "killed"])


@pytest.mark.parametrize(
    "start, end", [("1700000100", "1700000300"), ("+100s", "+5m"), ("2023-11-14T22:15:00", "2023-11-14T23:18:20+01:00")]
)
def test_a_window_keeps_submits_from_its_start_to_before_its_end(sim, start, end):
    jobs = "submit,runtime,cores / " + " / ".join(f"{T0 + 100 * i},500,1" for i in range(5))
    kept = sim.simulate(jobs, pool(), f"workload.from={start}", f"workload.to={end}").jobs
    assert list(zip(kept.id, kept.carried)) == [(1, 1), (2, 0), (3, 0)]  # The first is still running then.


def test_an_empty_window_says_where_the_jobs_are(sim):
    assert "from 2023-11-14T22:13:20Z" in sim.error("run", sim.write("a", sge()), "--set", "workload.from=2030-01-01")


@pytest.mark.parametrize(
    "trace, cores",
    [
        ("; MaxNodes: 2\n; MaxProcs: 16\n" + swf(), [8, 8]),
        ("; MaxNodes: 3\n; MaxProcs: 8\n" + swf(), [3, 3, 2]),
        ("; MaxProcs: 3\n" + swf(), [1, 1, 1]),
        (swf(allocated=3) + swf(submit=99, allocated=2) + swf(submit=100, allocated=3), [5]),
        (sge(id=1, host="a", slots=4, pe="smp") + sge(id=2, host="a") + sge(id=3, host="b"), [5, 1]),
        (sge(id=1, host="a", slots=4, pe="smp") + sge(id=2, host="b", slots=10, pe="mpi"), [4, 4, 4, 4]),
        (sge(id=1, host="a", slots=31, pe="mpi") + sge(id=2, host="b"), [16, 16]),
        (lsf(hosts=["2*a", "b", "b", "b"]), [3, 2]),
        ("submit,runtime,cores,hosts\n0,1,40,2\n5,1,3,3\n", [20, 20, 20]),
    ],
)
def test_hosts_are_inferred_so_that_every_job_fits(sim, trace, cores):
    results = sim.run(sim.write("a", trace))
    assert list(results.hosts.cores) == cores
    assert results.summary["jobs_done"] == results.summary["jobs"]


def test_a_year_is_not_taken_for_unix_seconds(sim):
    assert "cannot be '2024'" in sim.error("run", sim.write("a", sge()), "--set", "workload.from=2024")
