"""Dependencies, and the limits of arrays."""

import json

import pytest

from harness import pool, settings, table
from records import T0, lsf, swf


def test_a_job_waits_for_all_that_it_names_and_for_all_their_tasks(sim):
    jobs = table({"id": 1, "task": 1}, {"id": 1, "task": 2, "runtime": 150}, {"id": 2}, {"id": 3, "after": "1 2"})
    assert sim.simulate(jobs, pool()).starts == [0, 0, 0, 150]


def test_it_waits_for_one_that_is_submitted_later_and_holds_up_nobody(sim):
    jobs = table({"after": 2, "cores": 4}, {"submit": 50, "cores": 4})
    assert sim.simulate(jobs, "backfill.policy = 'none'\n" + pool()).starts == [150, 50]


def test_a_rejected_job_is_over_and_an_unknown_one_is_taken_to_be(sim):
    results = sim.simulate(table({"after": 2}, {"submit": 20, "cores": 9}, {"submit": 30, "after": 99}), pool())
    assert results.starts[::2] == [20, 30] and any("99" in text for text in results.assumptions.text)


def test_a_cycle_names_its_jobs(sim):
    jobs = table(
        {"id": 7, "after": 8}, {"id": 8, "after": 9}, {"id": 9, "after": "5 7"}, {"id": 5}, {"id": 6, "after": 7}
    )
    for command in ("run", "inspect"):
        assert "jobs 8, 9, 7 each wait" in sim.error(command, sim.write("a.csv", jobs))
    assert "job 1 waits for itself" in sim.error("run", sim.write("b.csv", table({"after": 1})))


def test_a_task_may_wait_for_another_of_its_array_or_only_for_a_start(sim):
    jobs = table(
        {"id": 1, "task": 1, "begin": 30}, {"id": 1, "task": 2, "after": "1[1]"}, {"id": 2, "after": "started(1[2])"}
    )
    assert sim.simulate(jobs, pool()).starts == [30, 130, 130]


def test_those_outside_the_trace_are_counted(sim):
    summary = sim.simulate(table({}, {"after": "1 98"}, {"after": "1 98"}, {"after": 99}), pool()).summary
    assert (summary["dependencies"], summary["dependencies_outside"]) == (5, 3)


def run_on_many_cores(sim, name, text, *overrides):
    return sim.run(sim.write(name, text), *settings(["hosts.n.cores=64", *overrides]))


def finished(id, name, length, **more):
    return lsf(id=id, name=name, start=T0, end=T0 + length, **more)


EARLIER = (
    finished(1, "prep", 500)
    + finished(2, "prep", 100)
    + finished(3, "press", 200)
    + finished(4, "arr[1-2]", 300, index=1)
    + finished(4, "arr[1-2]", 400, index=2)
    + finished(5, "late", 50, begin=T0 + 40).replace(f" 0 {T0} ", f" 0 {T0 + 40} ")
    + finished(6, "long", 9000)
)


@pytest.mark.parametrize(
    "condition, start, outside",
    [
        ("done(2)", 100, 0),
        ("3", 200, 0),
        ('ended(""prep"")', 100, 0),
        ("done(pre*)", 500, 0),
        ("done(2) && (exit(3, >1) || done(1))", 200, 0),
        ("done(6) || done(4[1])", 300, 0),
        ("numended(4, *)", 400, 0),
        ("done(arr[*])", 400, 0),
        ("started(5)", 40, 0),
        ("done(2) && !started(1)", 100, 0),
        ("done(6)", 10, 0),
        ("done(77) && done(nobody) && done(2)", 100, 2),
    ],
)
def test_lsfs_conditions(sim, condition, start, outside):
    last = lsf(id=9, submit=T0 + 10, start=T0 + 600, end=T0 + 700, condition=condition, name="x[1-2]", index=2)
    results = run_on_many_cores(sim, "lsb.acct", EARLIER + last)
    assert (results.starts[-1] - T0, results.summary.get("dependencies_outside", 0)) == (start, outside)


def test_a_condition_that_does_not_parse_is_said_and_an_id_that_comes_again_is_another_job(sim):
    waiter = dict(submit=T0 + 10, start=T0 + 600, end=T0 + 700)
    again = lsf(id=2, submit=T0 + 5000, start=T0 + 5000, end=T0 + 5100)
    text = EARLIER + lsf(id=8, condition="done(2", **waiter) + lsf(id=9, condition="done(2)", **waiter) + again
    results = run_on_many_cores(sim, "lsb.acct", text)
    assert [start - T0 for start in results.starts[-3:]] == [10, 100, 5000] and "'done(2'" in results.stderr


def test_swfs_preceding_job_and_think_time(sim):
    text = swf(1) + swf(2, submit=5, wait=115, after=1, think=20) + swf(3, submit=5, wait=215, after=2)
    assert run_on_many_cores(sim, "a.swf", text).starts == [0, 120, 220]


def test_merged_traces_keep_their_dependencies_apart(sim):
    sim.write("b.csv", jobs := table({}, {"after": 1}))
    merged = "workload.trace=['jobs.csv', { path = 'b.csv', shift = 1000 }]"
    assert sim.simulate(jobs, pool(), merged).starts == [0, 100, 1000, 1100]


def test_an_arrays_limit_holds_for_each_array_and_each_copy_of_it(sim):
    jobs = table(*[{"id": id, "task": task, "array_limit": 2} for id in (1, 2) for task in (1, 2, 3)])
    assert sim.simulate(jobs, pool(cores=64)).starts == [0, 0, 100] * 2
    copies = sim.simulate(jobs, pool(cores=64), "workload.repeat=2", "workload.repeat_every=10")
    assert copies.starts == [0, 0, 100] * 2 + [10, 10, 110] * 2


def test_lsfs_array_limit(sim):
    text = "".join(lsf(id=4, name="a[1-3]%2", index=index) for index in (1, 2, 3))
    assert [start - T0 for start in run_on_many_cores(sim, "lsb.acct", text).starts] == [0, 0, 100]


def test_the_qsub_line_of_open_cluster_scheduler(sim):
    def record(number, task, options):
        times = {"submission_time": T0, "start_time": T0 + 1000 * number, "end_time": T0 + 1000 * number + 100}
        return (
            json.dumps(
                {
                    "job_number": number,
                    "task_number": task,
                    "job_name": f"j{number}",
                    "slots": 1,
                    "submit_cmd_line": f"qsub {options} x.sh",
                    **times,
                }
            )
            + "\n"
        )

    text = (
        record(1, 1, "-t 1-2 -tc 1")
        + record(1, 2, "-t 1-2 -tc 1")
        + record(2, 0, "-hold_jid j1")
        + record(3, 0, "-a 202311142215")
    )
    assert [start - T0 for start in run_on_many_cores(sim, "accounting.jsonl", text).starts] == [0, 100, 200, 100]
    # A name is a pattern, and stands for all such jobs.
    text = record(1, 1, "-tc 1") + record(1, 2, "-tc 1") + record(2, 0, "") + record(3, 0, "-hold_jid '*re'")
    text = text.replace('"j1"', '"pre"').replace('"j2"', '"pre"')
    for pattern in ("*re", "pre"):
        assert run_on_many_cores(sim, "accounting.jsonl", text.replace("*re", pattern)).starts[-1] == T0 + 200
