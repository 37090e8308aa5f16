"""The job table's `after`."""

from harness import pool, table


def test_a_job_waits_for_all_that_it_names_and_for_all_their_tasks(sim):
    jobs = table({"id": 1, "task": 1}, {"id": 1, "task": 2, "runtime": 150}, {"id": 2}, {"id": 3, "after": "1 2"})
    assert sim.simulate(jobs, pool()).starts == [0, 0, 0, 150]


def test_it_waits_for_one_that_is_submitted_later_and_holds_up_nobody(sim):
    jobs = table({"after": 2, "cores": 4}, {"submit": 50, "cores": 4})
    assert sim.simulate(jobs, "backfill.policy = 'none'\n" + pool()).starts == [150, 50]


def test_a_rejected_job_is_over_and_an_unknown_one_is_taken_to_be(sim):
    results = sim.simulate(table({"after": 2}, {"submit": 20, "cores": 9}, {"submit": 30, "after": 99}), pool())
    assert results.starts[::2] == [20, 30] and any("99" in text for text in results.assumptions.text)


def test_a_circle_is_left_unfinished(sim):
    assert list(sim.simulate(table({"after": 2}, {"after": 1}, {}), pool()).jobs.state) == ["unfinished"] * 2 + ["done"]
